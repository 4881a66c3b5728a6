from datetime import UTC, datetime

import django.utils.timezone
from django.db import migrations, models

NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Migration(migrations.Migration):
    dependencies = [
        ("counseling", "0017_bots_and_fields"),
    ]

    operations = [
        # The first fills the empty ones with a fixed time, so one backup always upgrades alike.
        migrations.AlterField("chat", "heartbeat_at", models.DateTimeField(default=NEVER)),
        migrations.AlterField(
            "chat", "heartbeat_at", models.DateTimeField(default=django.utils.timezone.now)
        ),
    ]

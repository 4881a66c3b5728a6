import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("counseling", "0017_bots_and_fields"),
    ]

    operations = [
        migrations.AlterField(
            model_name="chat",
            name="heartbeat_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
    ]

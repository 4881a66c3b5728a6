from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_allowed_endpoint"),
        ("counseling", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                fields=["team", "scheme", "experiment_label", "client_label", "therapist", "id"],
                name="session_menus",
            ),
        ),
    ]

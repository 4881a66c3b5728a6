from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_stalled_at")]

    operations = [migrations.RenameField("job", "helps", "main_job")]

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def count(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for rater in apps.get_model("review", "Rater").objects.using(schema_editor.connection.alias):
        rater.total = rater.assignments.count()
        rater.waiting = rater.assignments.filter(submissions=0).count()
        rater.save(update_fields=["total", "waiting"])


class Migration(migrations.Migration):
    dependencies = [("review", "0014_suggestions")]

    operations = [
        migrations.AddField("rater", "total", models.PositiveIntegerField(default=0)),
        migrations.AddField("rater", "waiting", models.PositiveIntegerField(default=0)),
        migrations.RunPython(count, migrations.RunPython.noop),
    ]

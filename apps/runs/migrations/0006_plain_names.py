"""Renames only. No value changes."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0005_grants_for_existing_members"),
    ]

    operations = [
        migrations.RenameField(
            model_name="worker",
            old_name="lingering",
            new_name="draining",
        ),
    ]

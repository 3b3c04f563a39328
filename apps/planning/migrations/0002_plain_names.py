"""Renames only. No value changes."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("planning", "0001_initial")]

    operations = [
        migrations.RenameModel("Recording", "AnswerFile"),
        migrations.AlterField(
            model_name="answerfile",
            name="run",
            field=models.OneToOneField(on_delete=models.CASCADE, related_name="answer_file", to="runs.run"),
        ),
    ]

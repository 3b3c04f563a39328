from typing import Any

from django import forms

from apps.common.errors import RefusedError


class PlainForm(forms.Form):
    """A form that hands its values to a function, and shows that function's refusal."""

    def offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def arguments(self) -> dict[str, Any]:
        return self.cleaned_data

    def refuse(self, error: RefusedError) -> None:
        field = error.field if error.field in self.fields else None
        self.add_error(field, forms.ValidationError(error.problems))


ENCODING_HELP = "Such as windows-1251. Empty detects it."


def words_in(text: str) -> list[str]:
    """Splits text at spaces and commas."""
    return text.replace(",", " ").split()

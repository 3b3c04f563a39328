from django import forms

from apps.runs.models import Episode

_LARGEST = 2**31 - 1


class ClipsQuery(forms.Form):
    """The query for an episode's clips: of which attempt, and from which step."""

    attempt = forms.IntegerField(min_value=0, max_value=_LARGEST)
    first = forms.IntegerField(min_value=0, max_value=_LARGEST)


class OtherEpisodeForm(forms.Form):
    """The form that picks an episode to show beside another."""

    other = forms.IntegerField(label="Any episode, by its number", min_value=1)

    def clean_other(self) -> int:
        other: int = self.cleaned_data["other"]
        if not Episode.objects.filter(pk=other).exists():
            raise forms.ValidationError(f"There is no episode {other}.")
        return other


class RecordingForm(forms.Form):
    """The form that uploads the recording of a submitted episode."""

    episode = forms.IntegerField()
    file = forms.FileField()

from django import forms
from django_filters import rest_framework as filters


class WholeNumberFilter(filters.NumberFilter):  # type: ignore[misc]
    """A filter that takes only whole numbers.

    For a foreign key, filter on `name__pk`: only then is a number past the column's range no error.
    """

    field_class = forms.IntegerField

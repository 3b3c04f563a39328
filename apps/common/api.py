from typing import Any

from rest_framework import serializers
from rest_framework.request import Request


class Strict(serializers.Serializer[Any]):
    """A misspelt field would otherwise be ignored, and give results for something that nobody asked."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if name not in self.fields]):
            known = ", ".join(self.fields)
            raise serializers.ValidationError({unknown[0]: [f"Unknown field. The fields are: {known}."]})
        return super().to_internal_value(data)


def body_of(request: Request, shape: type[Strict]) -> dict[str, Any]:
    """A request's body, validated by the serializer `shape`. A bad one ends the call with 400."""
    return checked(shape, request.data)


def query_of(request: Request, shape: type[serializers.Serializer[Any]]) -> dict[str, Any]:
    """A request's query parameters, validated by the serializer `shape`."""
    return checked(shape, request.query_params.dict())


def checked(shape: type[serializers.Serializer[Any]], data: object) -> dict[str, Any]:
    """Validates data with the serializer `shape`, and gives the values. Raises `ValidationError`."""
    given = shape(data=data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)

from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html

from apps.servers.models import PASSWORD_VARIABLE, ExternalServer, JavaServer, Server
from mineyard.core.minecraft_versions import PROTOCOLS, Release
from mineyard.worlds.real.java.jars import EULA

_RELEASES = [str(Release(version, paper)) for paper in (False, True) for version in PROTOCOLS]


class OneKindAdmin(admin.ModelAdmin[Server]):
    """The base of the admin pages that each register one kind of server."""

    kind: ClassVar[str]
    fixed: ClassVar[list[str]] = ["name"]
    """Queued runs and reruns go by these."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Server]:
        return super().get_queryset(request).filter(kind=self.kind)

    def get_readonly_fields(self, request: HttpRequest, obj: Server | None = None) -> list[str]:
        return self.fixed if obj else []

    def save_model(self, request: HttpRequest, obj: Server, form: Any, change: bool) -> None:
        obj.kind = self.kind
        super().save_model(request, obj, form, change)


class NewJavaServerForm(forms.ModelForm[Server]):
    """The form that registers a Java server, and records the agreement to the EULA."""

    minecraft = forms.ChoiceField(
        choices=[(name, name) for name in _RELEASES],
        initial="1.20.4",
        help_text="From 1.20.4, time stands still while an agent thinks. From 1.21, workers need Java 21.",
    )
    accept_eula = forms.BooleanField(
        label="I agree to Minecraft's EULA",
        help_text=format_html('Read it at <a href="{0}" rel="noreferrer">{0}</a>.', EULA),
        error_messages={"required": "No server is downloaded or started until you agree."},
    )


@admin.register(JavaServer)
class JavaServerAdmin(OneKindAdmin):
    """The admin pages for the servers that workers start themselves."""

    kind = Server.Kind.JAVA
    fixed = ["name", "minecraft", "jar", "eula_accepted_by", "eula_accepted_at"]
    list_display = ["name", "minecraft", "jar", "description"]

    def get_fields(self, request: HttpRequest, obj: Server | None = None) -> list[Any]:
        return (
            [*self.fixed, "description"]
            if obj
            else ["name", "minecraft", "jar", "description", "accept_eula"]
        )

    def get_form(
        self, request: HttpRequest, obj: Server | None = None, change: bool = False, **more: Any
    ) -> Any:
        return super().get_form(request, obj, change, **more, **({} if obj else {"form": NewJavaServerForm}))

    def save_model(self, request: HttpRequest, obj: Server, form: Any, change: bool) -> None:
        if not change:
            obj.eula_accepted_by_id, obj.eula_accepted_at = request.user.pk, timezone.now()
        super().save_model(request, obj, form, change)


class ExternalServerForm(forms.ModelForm[Server]):
    """The form for an external server's address."""

    def __init__(self, data: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(data, *args, **kwargs)
        self.fields["host"].required = True

    def clean(self) -> None:
        data = self.cleaned_data
        data["host"] = data.get("host", "").lower()
        same = Server.objects.filter(kind=Server.Kind.EXTERNAL, host=data["host"], port=data.get("port", 0))
        if other := same.exclude(pk=self.instance.pk).first():
            self.add_error("host", f"This server is registered already, as {other}.")
        super().clean()

    def full_clean(self) -> None:
        super().full_clean()
        if self.has_error("password_variable"):
            # It may be the password, typed there by mistake, so the page does not show it again.
            self.data = {**dict(self.data.items()), "password_variable": PASSWORD_VARIABLE}


@admin.register(ExternalServer)
class ExternalServerAdmin(OneKindAdmin):
    """The admin pages for the servers that someone else runs."""

    kind = Server.Kind.EXTERNAL
    form = ExternalServerForm
    fields = ["name", "host", "port", "rcon_port", "password_variable", "description"]
    list_display = ["name", "host", "port", "description"]

"""Only admins define these: a worker runs the jar, and sends a password to the address."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from mineyard.episodes.opening import KINDS

PASSWORD_VARIABLE = "MINEYARD_RCON_PASSWORD"
JARS_FOLDER = "jars"
_PORT = [MinValueValidator(1), MaxValueValidator(65535)]


def _not_a_kind(name: str) -> None:
    if name.lower() in KINDS:
        raise ValidationError(f"{name} is the name of a kind of world. Pick another.")


class Server(models.Model):
    """A real Minecraft server that runs can be played on."""

    class Kind(models.TextChoices):
        JAVA = "java"
        EXTERNAL = "external"

    name = models.SlugField(
        max_length=60, unique=True, validators=[_not_a_kind], help_text="What a run names as its world."
    )
    kind = models.CharField(max_length=20, choices=Kind, editable=False)
    description = models.CharField(max_length=200, blank=True)

    minecraft = models.CharField(max_length=20, blank=True)
    jar = models.CharField(
        max_length=200,
        blank=True,
        validators=[RegexValidator(r"\A\w[\w.+-]*\.jar\Z", "Give only the file's name, such as server.jar.")],
        help_text=f"A file in the folder {JARS_FOLDER}/ of each worker's MINEYARD_HOME. "
        "Leave it empty, and each worker downloads this version.",
    )
    eula_accepted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        "+",
        verbose_name="EULA accepted by",
        null=True,
        editable=False,
    )
    eula_accepted_at = models.DateTimeField("EULA accepted at", null=True, editable=False)

    host = models.CharField(
        max_length=253,
        blank=True,
        validators=[
            RegexValidator(
                r"\A([A-Za-z0-9_][A-Za-z0-9_.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*)\Z",
                "Give a host name or an IP address, without a port.",
            )
        ],
        help_text="As the workers reach it.",
    )
    port = models.PositiveIntegerField(default=25565, validators=_PORT)
    rcon_port = models.PositiveIntegerField("RCON port", default=25575, validators=_PORT)
    password_variable = models.CharField(
        max_length=64,
        default=PASSWORD_VARIABLE,
        validators=[
            # No other secret of a worker can be sent to a server.
            RegexValidator(
                rf"\A{PASSWORD_VARIABLE}(_[A-Z0-9_]+)?\Z",
                f"Give {PASSWORD_VARIABLE}, or that with an ending such as _LAB. Never the password itself.",
            )
        ],
        help_text="The workers' variable that holds the RCON password. Never the password itself.",
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            # Under two names, a server could be leased twice.
            models.UniqueConstraint(
                fields=["host", "port"], condition=models.Q(kind="external"), name="one_name_for_a_server"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.kind} {self.minecraft}".rstrip() + ")"


class JavaServer(Server):
    """A server that a worker starts itself."""

    class Meta:
        proxy = True


class ExternalServer(Server):
    """A server that someone else runs."""

    class Meta:
        proxy = True

"""Who may spend which key, and what they have spent.

A key is named by a provider, such as `openai` for the workers' OPENAI_API_KEY, or by `Endpoint.key`.
"""

from fnmatch import fnmatchcase

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from mineyard.core.usage import dollars


class Grant(models.Model):
    """Lets members spend a key. Without one, only admins may."""

    key = models.CharField(max_length=40)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    """None for every member."""
    allowed_models = models.CharField(
        "models",
        max_length=1000,
        blank=True,
        help_text="Such as gpt-4.1-mini gpt-5*, separated by spaces. If empty, any model.",
    )
    monthly_cost = models.FloatField(
        "US dollars a month",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(10**12)],
        help_text="For each user, in a calendar month (UTC). If empty, no limit.",
    )
    monthly_tokens = models.PositiveBigIntegerField(
        "tokens a month", null=True, blank=True, help_text="The same in tokens, for models without prices."
    )

    class Meta:
        ordering = ["key", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["key", "user"], name="one_grant_for_a_user"),
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(user=None),
                name="one_grant_for_every_member",
                violation_error_message="This key has a grant for every member already.",
            ),
        ]

    def __str__(self) -> str:
        return f"Grant for {self.user or 'every member'}"

    @property
    def limit(self) -> str:
        """In words, and empty if there is none."""
        cost = [] if self.monthly_cost is None else [dollars(self.monthly_cost)]
        tokens = [] if self.monthly_tokens is None else [f"{self.monthly_tokens:,} tokens"]
        return " and ".join(cost + tokens)

    def allows(self, model: str) -> bool:
        """`model` is a spec, such as `openai/gpt-5`. A pattern may have the provider, or leave it out."""
        names, patterns = (model, model.partition("/")[2]), self.allowed_models.replace(",", " ").split()
        return not patterns or any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


class Spending(models.Model):
    """What one user spent of one key on one model in a month. It outlives runs and endpoints."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=40)
    month = models.DateField(help_text="Its first day.")
    model = models.CharField(max_length=200)
    key_title = models.CharField(max_length=100, help_text="Shown once its endpoint is deleted.")
    input_tokens = models.PositiveBigIntegerField(null=True)
    output_tokens = models.PositiveBigIntegerField(null=True)
    cost = models.FloatField(null=True, help_text="In US dollars. Null if no request had a price.")
    tokens_at_least = models.BooleanField(default=False)
    cost_at_least = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "key", "month", "model"], name="unique_spending")
        ]

    def __str__(self) -> str:
        return f"Spending of {self.user} in {self.month:%B %Y}"

from django.db import models


class Receipt(models.Model):
    """A request that was let through, and then its reply."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="Of the user and the key.")
    fingerprint = models.CharField(max_length=64, help_text="Of what the request asked for.")
    reply = models.BinaryField(null=True, help_text="Encrypted. Null while the request is under way.")
    answered_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Receipt {self.digest[:8]}"

from django.apps import AppConfig


class SiteConfig(AppConfig):
    """The site's own app. It makes the site's Celery app the default one."""

    name = "mineyard_site"

    def ready(self) -> None:
        from mineyard_site.celery import app

        # Apps send wake-ups through Celery's current app, from any thread.
        app.set_default()

from django.apps import AppConfig


class RunsConfig(AppConfig):
    """The app of tasks, agents, runs and episodes."""

    name = "apps.runs"

    def ready(self) -> None:
        from apps.runs import kinds, run_kinds

        kinds.register(*run_kinds.KINDS)

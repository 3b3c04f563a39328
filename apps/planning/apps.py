from django.apps import AppConfig


class PlanningConfig(AppConfig):
    """The app that evaluates planners and augments datasets."""

    name = "apps.planning"

    def ready(self) -> None:
        from apps.planning import board, run_kinds
        from apps.runs import kinds, signals

        signals.run_deleting.connect(board.keep_first_tries)
        kinds.register(*run_kinds.KINDS)

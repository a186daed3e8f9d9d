"""Teaching without files or options: a lesson's steps, demonstrations and versions are kept with the database."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]  # what is being done, and the share of it that is done

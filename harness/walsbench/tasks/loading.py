"""Moved to `walsbench.sources.loading`."""

from walsbench.sources.loading import TaskLike as TaskLike
from walsbench.sources.loading import load_task as load_task
from walsbench.sources.loading import with_areas as with_areas

"""The Data page: drop files, say what to predict, and see how they were read."""

from gbfs.ui.data.browser import show_loss
from gbfs.ui.data.overview import show_demo, show_source
from gbfs.ui.data.upload import show_upload
from gbfs.ui.workspace import current_workspace

workspace = current_workspace()
show_upload(workspace)
if workspace.lost:
    show_loss(workspace)
elif source := workspace.desk.draft:
    show_source(workspace, source)
else:
    show_demo(workspace)

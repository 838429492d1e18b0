"""What the user can ask for. Each group of intents changes the state, and the state tells the widgets."""

from PySide6.QtCore import QObject

from annstudio.gui.intents.background import Background
from annstudio.gui.intents.calculating import Calculating
from annstudio.gui.intents.comparing import Comparing
from annstudio.gui.intents.editing import Editing
from annstudio.gui.intents.explaining import Explaining
from annstudio.gui.intents.exporting import Exporting
from annstudio.gui.intents.files import Files
from annstudio.gui.intents.forecasters import Forecasters
from annstudio.gui.intents.forecasting import Forecasting
from annstudio.gui.intents.predicting import Predicting
from annstudio.gui.intents.preparing import Preparing
from annstudio.gui.intents.projects import Projects
from annstudio.gui.intents.reading import Reader
from annstudio.gui.intents.running import Running
from annstudio.gui.state import State


class Session(State):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.background = Background(self)
        self.reader = Reader(self, self.background)
        self.preparing = Preparing(self)
        self.editing = Editing(self, self.background, self.preparing)
        self.running = Running(self, self.preparing)
        self.forecasters = Forecasters(self, self.preparing, self.running)
        self.predicting = Predicting(self, self.background, self.reader)
        self.forecasting = Forecasting(self, self.reader)
        self.comparing = Comparing(self, self.preparing, self.running)
        self.explaining = Explaining(self, self.background)
        self.exporting = Exporting(self, self.background)
        self.calculating = Calculating(self, self.running, self.preparing.datasets)
        self.comparing.arithmetic_wanted.connect(self.calculating.open_example)
        self.files = Files(self, self.background, self.reader, self.preparing, self.editing, self.running)
        self.projects = Projects(self, self.background, self.preparing, self.running)

    def stop(self) -> None:
        """End the run that is learning, or else the comparison or search."""
        if self.learning:
            self.running.stop()
        else:
            self.comparing.stop()

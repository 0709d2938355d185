"""Leads a newcomer through the demo: enroll someone, and see them recognized."""

from depthface.gui.flows.flow import Context, Flow


class DemoGuide(Flow):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # The first person who came back and was named, and the tracks that were there before anyone could.
        self._returned: str | None = None
        self._stayed: set[int] = set()
        for signal in (self.session.changed, self.session.scene_changed, self.library.changed):
            signal.connect(self._advise)

    def _advise(self) -> None:
        guide, people, scene = self.window.guide, self.library.contents.people, self.session.scene
        if not self.library.is_demo:
            guide.hide()
            return
        faces = scene.faces if scene else ()
        if not people:
            self._returned = None
        elif self._returned is None and not self.session.playback.held:
            self._returned = next(
                (face.name for face in faces if face.name and face.track not in self._stayed), None
            )
        if self.session.playback.held:
            self._stayed = {face.track for face in faces}

        if not people:
            no_sensor = "" if self.settings.had_sensor else "No Kinect is attached. "
            text = f"{no_sensor}These people are simulated, and nothing is kept. Try enrolling one."
            guide.tell(
                text,
                ("Enroll this person" if faces else "Enroll the next person", self.commands.enroll.trigger),
            )
        elif self._returned is None:
            name = max(people.values(), key=lambda person: person.id).name
            guide.tell(
                f"Now watch these simulated people come and go: {name} gets a name, and the others do not."
            )
        else:
            text = (
                f"{self._returned} came back and was recognized by shape alone. These people are simulated."
            )
            guide.tell(text, ("Set up a Kinect", self.commands.doctor.trigger), "known")

"""The broker is kept inside the gallery. That encrypts its password, and a service needs no second key."""

import json
from dataclasses import asdict

from depthface.errors import DepthfaceError
from depthface.gallery import Gallery
from depthface.gallery.store import save_setting, setting
from depthface.mqtt.broker import Broker
from depthface.mqtt.messages import Messages

_SETTING = "mqtt"


def stored_broker(gallery: Gallery) -> Broker | None:
    with gallery.store.reading() as db:
        stored = setting(db, _SETTING, None)
    return Broker(**json.loads(stored)) if stored else None


def set_broker(gallery: Gallery, broker: Broker | None) -> str | None:
    """None turns publishing off. The station that was is taken off its broker, or else a warning returned."""
    before = stored_broker(gallery)
    # Before the change is saved, since a running station may then announce itself in the same place.
    warning = _withdraw(before) if before and not before.is_same_station(broker) else None
    with gallery.store.writing(create=broker is not None) as db:
        if broker:
            save_setting(db, _SETTING, json.dumps(asdict(broker)))
        else:
            db.execute("DELETE FROM settings WHERE name = ?", (_SETTING,))
    return warning


def check_broker(broker: Broker) -> None:
    """Raises, with the cause and the fix, unless the broker lets this user in. It publishes nothing."""
    from depthface.mqtt.link import Link

    Link(broker).close()


def _withdraw(broker: Broker) -> str | None:
    from depthface.mqtt.link import Link

    try:
        with Link(broker) as link:
            for message in Messages(broker).withdrawal():
                link.send(message)
    except DepthfaceError:
        return (
            f"The station {broker.station} could not be taken off {broker.address}. "
            "If Home Assistant still lists it, delete the device there."
        )
    return None

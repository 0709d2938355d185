"""Telling an MQTT broker, and through it Home Assistant, who is there. It knows names, and no faces."""

from depthface.mqtt.broker import Broker
from depthface.mqtt.messages import Sight
from depthface.mqtt.publisher import Publisher
from depthface.mqtt.settings import check_broker, set_broker, stored_broker

__all__ = ["Broker", "Publisher", "Sight", "check_broker", "set_broker", "stored_broker"]

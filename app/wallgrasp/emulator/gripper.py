"""The emulated Robotiq 2F: its registers, over the World's fingers."""

from wallgrasp.drivers.ur.robotiq import ACTIVE, OPEN_COUNT, RELEASED, RESET, SHUT_COUNT, Contact
from wallgrasp.sim.world import World

ACTIVATING, RELEASING, NOT_ACTIVATED = 1, 11, 7
STALE_TICKS = 5
"""As on the real one, the status lags an order."""
STALL_TICKS = 3
KEPT = ("ACT", "ATR", "ADR", "SPE", "FOR")
"""Read back as written. The World's fingers have one speed and one force, whatever is set."""


class Gripper:
    def __init__(self, world: World) -> None:
        self._world = world
        self.registers = dict.fromkeys((*KEPT, "FLT", "PRE"), 0) | {
            "ACT": 1,
            "STA": ACTIVE,
            "OBJ": 3,
        }
        self.powered = True
        self.moving = False
        self._targets_m: list[float] = []
        """The first is being driven to. Activation has two."""
        self._last_m, self._still_ticks, self._stale_ticks = world.opening_m, 0, 0

    def answer(self, request: str) -> str:
        match request.split():
            case ["GET", name]:
                value = self._position() if name == "POS" else self.registers.get(name)
                return f"{name} {value if self.powered and value is not None else '?'}\n"
            case ["SET", *words] if len(words) % 2 == 0 and all(map(str.isdecimal, words[1::2])):
                self._set(dict(zip(words[::2], map(int, words[1::2]), strict=True)))
                return "ack"
        return "?\n"

    def fail(self, code: int) -> None:
        self.registers["FLT"] = code
        self._hold()

    def deactivate(self) -> None:
        self.registers |= {"ACT": 0, "STA": RESET, "FLT": 0}
        self._hold()

    def tick(self) -> None:
        if not self._targets_m:
            return
        registers, opening_m = self.registers, self._world.opening_m
        self._still_ticks = self._still_ticks + 1 if abs(opening_m - self._last_m) < 5e-5 else 0
        self._last_m, left_m = opening_m, self._targets_m[0] - opening_m
        contact = Contact.MOVING
        if abs(left_m) <= 0.0005:
            contact = Contact.ARRIVED
        elif self._still_ticks >= STALL_TICKS:
            contact = Contact.BLOCKED_OPENING if left_m > 0 else Contact.BLOCKED_CLOSING
        self.moving = contact is Contact.MOVING
        self._stale_ticks -= 1
        if self._stale_ticks < 0:
            registers["OBJ"] = int(contact)
        if self.moving:
            return
        if len(self._targets_m) > 1:
            self._drive(*self._targets_m[1:])
        elif registers["FLT"] == RELEASING:
            registers["FLT"] = RELEASED
        elif registers["STA"] == ACTIVATING:
            registers["STA"] = ACTIVE

    def _set(self, values: dict[str, int]) -> None:
        registers, full_m = self.registers, self._world.tool.opening_m
        was_active = registers["ACT"]
        registers |= {name: values[name] for name in KEPT if name in values}
        registers["PRE"] = min(values.get("POS", registers["PRE"]), 255)
        if values.get("ATR"):
            registers["FLT"] = RELEASING
            self._drive(full_m if registers["ADR"] else 0.0)
        elif values.get("ACT") == 0:
            self.deactivate()
        elif values.get("ACT") and not was_active:
            registers |= {"STA": ACTIVATING, "FLT": 0}
            self._drive(0.0, full_m)
        elif values.get("GTO") and registers["STA"] == RESET:
            registers["FLT"] = NOT_ACTIVATED
        elif values.get("GTO") and not registers["FLT"]:
            share = (SHUT_COUNT - registers["PRE"]) / (SHUT_COUNT - OPEN_COUNT)
            self._drive(full_m * min(1.0, max(0.0, share)))
        elif values.get("GTO") == 0:
            self._hold()

    def _drive(self, *targets_m: float) -> None:
        self._targets_m, self._still_ticks, self._stale_ticks = list(targets_m), 0, STALE_TICKS
        self.moving = True
        self._world.command_opening(targets_m[0])

    def _hold(self) -> None:
        """The linkage locks itself: fingers that have stalled on an object keep squeezing."""
        if self.moving:
            self._world.command_opening(self._world.opening_m)
        self._targets_m, self.moving = [], False

    def _position(self) -> int:
        share = self._world.opening_m / self._world.tool.opening_m
        return max(0, round(SHUT_COUNT - share * (SHUT_COUNT - OPEN_COUNT)))

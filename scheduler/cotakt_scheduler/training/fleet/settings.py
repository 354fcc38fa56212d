"""The hyperparameters of a training run. Checkpoints and weights store them by these names."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class FleetSettings:
    seed: int = 0
    rounds: int = 130
    # The parts that can be left out.
    radio: bool = True
    information: bool = True
    adversary: bool = True

    # A round plays this many agents for this many ticks, then learns from that.
    agents: int = 288
    ticks: int = 160
    led_rounds: int = 2  # The demonstrator drives in these, and later only labels (DAgger).
    temperature: float = 0.3
    steps: int = 150
    batch: int = 160  # Sequences of one agent's ticks, each `stretch` long.
    stretch: int = 2
    learning_rate: float = 4e-3

    idle_weight: float = 0.5  # A needless trip costs less than a job that nobody takes.
    information_weight: float = 0.25
    belief_share: float = 0.15  # The utility of changing a listener's belief, against that of its choice.
    byte_rate: float = 12.0  # For each agent and minute, in validation.
    price: float = 0.35  # Of a record, in nats, until validation adjusts it.
    first_price_share: float = 0.06
    babble: float = 0.05  # The probability, at first, of sending a record whatever its price.

    # From this share of the rounds on, shifts are longer so that jams build up, and policy gradients join in.
    late_from: float = 0.8
    gradient_weight: float = 0.15
    waiting_weight: float = 3.0  # In the reward, of each open job for each agent.
    discount: float = 0.95
    trace: float = 0.9  # The lambda of generalised advantage estimation.
    clip: float = 0.2

    validations: int = 5  # Spread over the last rounds. The best of them is kept.
    validation_runs: int = 32

    def for_fine_tuning(self) -> "FleetSettings":
        """The settings for fine-tuning weights, whose message encoding is to be kept."""
        return replace(
            self,
            led_rounds=0,
            first_price_share=1,
            babble=0,
            learning_rate=self.learning_rate / 3,
            late_from=0,
        )

    def price_at(self, progress: float, price: float) -> float:
        """A record's price, which starts low so that the encoding can be learnt first."""
        return float(price * self.first_price_share ** max(0, 1 - progress / 0.2))

    def exploration_at(self, progress: float) -> float:
        return float(self.babble * 0.01 ** min(1, progress / 0.1))

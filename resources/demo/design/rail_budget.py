"""Worst-case rail voltage of the BUCK33 board, from its parts' tolerances."""

REFERENCE_V = 0.8
REFERENCE_TOLERANCE = 0.01
UPPER_OHMS = 47_000
LOWER_OHMS = 15_000
RESISTOR_TOLERANCE = 0.001
OUTPUT_OHMS = 0.02
FULL_LOAD_A = 1.0


def rail_v(error: int, load_a: float) -> float:
    """The rail with every part at its low (-1), nominal (0) or high (+1) corner."""
    reference = REFERENCE_V * (1 + error * REFERENCE_TOLERANCE)
    upper = UPPER_OHMS * (1 + error * RESISTOR_TOLERANCE)
    lower = LOWER_OHMS * (1 - error * RESISTOR_TOLERANCE)
    return reference * (1 + upper / lower) - OUTPUT_OHMS * load_a


if __name__ == "__main__":
    print(f"{rail_v(-1, FULL_LOAD_A):.3f} V to {rail_v(+1, 0):.3f} V")

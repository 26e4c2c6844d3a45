"""How large a user's input may be. Each limit is far above real use, and `docs/files.md` states them all."""

MEGABYTE = 2**20

LARGEST_FILE = 64 * MEGABYTE
LARGEST_JSON = 256 * MEGABYTE
"""A recording of many days is one JSON file."""
LARGEST_WORKBOOK = 256 * MEGABYTE
"""Once it is unpacked."""
LARGEST_FOLDER = 8 * MEGABYTE
MOST_FILES = 2_000
"""These two are of a folder that a scenario names."""
DEEPEST = 50
"""Tables and lists within each other, in TOML, JSON or a setting's key and value."""
MOST_CELLS = 5_000_000
MOST_RESIDENTS = 20_000
MOST_RUNS = 100_000
LONGEST_LOG = 20_000
"""Lines of one recorded game."""

LONGEST_TEMPLATE = 50_000
LONGEST_PERSONA_TEMPLATE = 5_000
LONGEST_ABOUT = 20_000
LONGEST_PROMPT = 1_000_000
"""These four are in characters."""
PROMPT_STEPS = 1_000_000
PERSONA_STEPS = 10_000
"""The work of filling in one template. A step is an operation, an item of a list, or 20 characters."""

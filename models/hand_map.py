"""The channels of the hand detector's output, the same in training and in play. Each cell tells of the nearest hand."""

CELL = 8  # pixels
SCORE = 0  # the logit of "the middle of a hand is here"
PALM, TIP = slice(1, 3), slice(3, 5)  # in cells, from the cell's centre
WAY = slice(5, 7)  # a unit vector from the palm towards the elbow
HELD = slice(7, 9)  # the logits of "it carries one card" and "it holds a fan"
ARMS = slice(9, 13)  # the logits of "skin or sleeve" for the cell's four quarters, row by row
CHANNELS = 13

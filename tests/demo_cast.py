"""Who is in the bundled demo, and when. It has 300 frames, 15 a second, of three simulated people."""

FPS = 15

# Frames in which one person stands alone. In their first visits, these two roll their heads in a circle.
FIRST = range(66)
SECOND = range(84, 144)
FIRST_AGAIN = range(162, 177)
SECOND_AGAIN = range(252, 285)
THIRD = range(220, 234)

# The first person is on the image's left, and the third on its right.
FIRST_AND_THIRD = range(186, 210)
NOBODY = range(294, 300)

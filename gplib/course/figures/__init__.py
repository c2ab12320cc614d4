"""How a live figure is drawn: as widgets in a kernel, and as frames on the website.

What a figure shows, and in which colours, is in `gplib.course.plots` and `style`.
"""

# The environment variable by which the website's build asks for frames.
SITE_BUILD_FLAG = "GPLIB_SITE_BUILD"

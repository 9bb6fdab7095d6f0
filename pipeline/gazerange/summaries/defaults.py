"""The default rules of a summary. Apart from the settings, so that the list of commands loads quickly."""

MIN_DWELL_S = 0.075  # a frame or two is a saccade passing over, and not a look
MAX_BREAK_S = 0.5  # long enough for a blink, or for a saccade across something that has no label
NEAR_WORK_M = 0.6
MIN_EPISODE_S = 60.0
MAX_EPISODE_BREAK_S = 20.0
WIDTH = 0.05  # that is wanted of a share's interval

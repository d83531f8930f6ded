"""The Learn page's lessons, one to a file. Each runs the real engine, and none needs the app."""

from gbfs.lessons import (
    bags,
    boosting,
    cap,
    copies,
    fooling,
    greed,
    linear,
    price,
    sandbox,
    slopes,
    stopping,
    supported,
)
from gbfs.lessons.lesson import Lesson

_PAPER = (boosting, linear, price, cap, stopping, copies, bags, greed, fooling)
LESSONS: dict[str, Lesson] = {
    module.LESSON.id: module.LESSON for module in (*_PAPER, slopes, supported, sandbox)
}

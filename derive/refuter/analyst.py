from derive.refuter.point import Analyst


class FullAnalyst(Analyst): ...

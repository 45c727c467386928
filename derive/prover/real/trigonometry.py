from derive.prover.rules import Stuck


def circular(scope, term):
    raise Stuck

"""Everyday words, which give nothing away and so are left alone in other records."""

from __future__ import annotations

_WORDS = """
about above across add after again against agent all allow almost along already also always among another answer any
anything app apply approach are argument around ask assert available avoid back bad base because been before begin
behind being below best better between big both branch break bring bug build but call came can cannot case cause change
check class clean clear client close code come command comment commit common config contain continue copy correct could
cover create current data database date day default define delete depend describe detail did different directory doc
does doing done down during each early easy edit either else empty enable end enough ensure entry environment error
even event ever every everything example except exception exist exit expect fact fail failure false fast feature few
field file final find finish first fix flag folder follow for forget forgotten format found from full function general
get give going good got had handle happen has have help here high hold home host how however idea import include index
info inside install instead into issue item its just keep key kind know large last late latest learn least leave less
let level like limit line lint list little live load local log long look made main make manual many may mean memory
merge message method might miss mode model module more most move much must name need never new next none normal not
note nothing now null number object off often old once one only open option order other our out output over own package
page part pass path people per place please point port possible prefer print problem process project prompt provide
pull push put quite rather read ready real really reason record remember remove replace reply repo report repository
request require rest result return right root rule run said same save say script second see seem seen send server
service session set setting setup several shell short should show side simple since small some something source start
state status step still stop store string such suite support sure system table take task team tell test text than that
the their them then there these they thing think this those though three through time today together too tool top true
try turn two type under until update upon use user using value variable version very wait want warning was way well went
were what when where whether which while who whole why will with within without word work would write written wrong yet
you your
bash cargo docker github gradle html http https java javascript json linux node pytest python ruby rust typescript yaml
"""
COMMON = frozenset(_WORDS.split())


def is_common(word: str) -> bool:
    stems = [word.removesuffix(ending) for ending in ("s", "es", "ed", "ing", "ly") if word.endswith(ending)]
    return word in COMMON or any(form in COMMON for stem in stems for form in (stem, stem + "e", stem[:-1]))

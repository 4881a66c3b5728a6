"""A study's results, in the shape that the API gives them."""

from ninja import Field, Schema

from review.analysis.intervals import Estimate
from review.analysis.ranking import Strength
from review.models.studies import Study
from review.studies.conclusions import conclude
from review.studies.judged import judges_means
from review.studies.ranking import Ranking, rank
from review.studies.results import PartResults, study_results


class Standing(Schema):
    condition: str
    means: dict[str, Estimate] = Field(description="By question or total")
    win_rate: Estimate | None = None
    strength: Strength | None = None
    clearly_above: list[str] = []


class PartResult(Schema):
    part: int
    title: str
    answer: str
    caveats: list[str]
    ranking: list[Standing]


class JudgeResult(Schema):
    part: int
    title: str
    model: str
    ranking: list[Standing]


class StudyResults(Schema):
    experts: list[PartResult]
    judges: list[JudgeResult]


def results_of(study: Study) -> StudyResults:
    judges = [
        JudgeResult(
            part=each.part.number,
            title=each.part.title,
            model=each.judge.model,
            ranking=[
                Standing(
                    condition=name,
                    means={v.key: m for v, m in zip(each.scales, means, strict=True) if m},
                )
                for name, means in each.means.items()
            ],
        )
        for each in judges_means(study)
    ]
    return StudyResults(experts=list(filter(None, map(_part, study_results(study)))), judges=judges)


def _part(results: PartResults) -> PartResult | None:
    if not (conclusion := conclude(results)):
        return None
    ranking = rank(results)
    names = [place.condition for place in ranking.places] if ranking else []
    names = names or [summary.condition for summary in results.findings[0].conditions]
    return PartResult(
        part=results.part.number,
        title=results.part.title,
        answer=(ranking and ranking.sentence) or conclusion.headline,
        caveats=conclusion.caveats,
        ranking=[_standing(name, results, ranking) for name in names],
    )


def _standing(name: str, results: PartResults, ranking: Ranking | None) -> Standing:
    means = {
        finding.variable.key: summary.mean
        for finding in results.findings
        for summary in finding.conditions
        if summary.condition == name and summary.mean
    }
    if ranking is None:
        return Standing(condition=name, means=means)
    [place] = (place for place in ranking.places if place.condition == name)
    return Standing(
        condition=name,
        means=means,
        win_rate=place.score if place.strength else None,
        strength=place.strength,
        clearly_above=place.above,
    )

"""Read, clean, fit, place, describe."""

from dataclasses import replace

from docclust.agreement import agreement
from docclust.read import Plan
from docclust.result import Result
from docclust.settings import Settings
from docclust.stages.catalog import read_catalog
from docclust.stages.cleaning import clean
from docclust.stages.describing import by_size, choices, describe
from docclust.stages.fitting import check_enough, fit_sample
from docclust.stages.methods import by_method, with_memberships
from docclust.stages.placing import place_all
from docclust.stages.splitting import split
from docclust.store import Store


def run(plan: Plan, settings: Settings, store: Store) -> Result:
    catalog = read_catalog(store, plan, settings.tokenizer)
    check_enough(catalog, settings)
    cleaned = clean(store, catalog, settings.seed, settings.plain)
    fit = by_method(fit_sample(store, catalog, cleaned, settings), settings)
    documents, centres = place_all(store, catalog, cleaned, fit, settings.sets_outliers_apart)
    documents, centres, former = by_size(documents, centres)
    clusters = describe(documents, centres, former, fit, settings)
    if fit.fuzzifier:
        documents = with_memberships(store, documents, centres.centroids, fit.fuzzifier, fit.others, fit)
    if settings.depth > 1:
        documents, clusters = split(store, documents, clusters, fit, settings)
    return Result(
        clusters=clusters,
        documents=documents,
        centroids=centres.centroids,
        thresholds=centres.thresholds,
        space=fit.space,
        settings=replace(settings, fuzzifier=fit.fuzzifier),
        plan=plan,
        fit=fit,
        silhouette=fit.topics.silhouette,
        weak=fit.topics.weak,
        choices=choices(fit),
        agreement=agreement(catalog.labels, documents.nearest),
    )

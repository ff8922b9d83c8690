"""What kgstem knows of schema.org (CC BY-SA 3.0) without fetching it: its subclasses and its JSON-LD context."""

import functools
from pathlib import Path
from typing import Any

from kgstem.vocabulary import PREFIXES

MAYBE_IRI = "urn:kgstem:maybe-iri"
"""The datatype, until it is checked, of text that the real context takes for an IRI."""
_SCHEMA = PREFIXES["schema"]
_USUAL_PREFIXES = "dc dct dcterms foaf owl prov rdf rdfs schema sh skos time void xsd".split()
_OTHER_PREFIXES = {
    "brick": "https://brickschema.org/schema/Brick#",
    "csvw": "http://www.w3.org/ns/csvw#",
    "dcam": "http://purl.org/dc/dcam/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dcmitype": "http://purl.org/dc/dcmitype/",
    "dctype": "http://purl.org/dc/dcmitype/",
    "doap": "http://usefulinc.com/ns/doap#",
    "odrl": "http://www.w3.org/ns/odrl/2/",
    "org": "http://www.w3.org/ns/org#",
    "prof": "http://www.w3.org/ns/dx/prof/",
    "qb": "http://purl.org/linked-data/cube#",
    "sosa": "http://www.w3.org/ns/sosa/",
    "ssn": "http://www.w3.org/ns/ssn/",
    "vann": "http://purl.org/vocab/vann/",
}
_IRI_VALUED = (
    "acquireLicensePage actionableFeedbackPolicy additionalType afterMedia beforeMedia benefitsSummaryUrl "
    "codeRepository colleague contentUrl correctionsPolicy discussionUrl diseasePreventionInfo "
    "diseaseSpreadStatistics diversityPolicy diversityStaffingReport documentation downloadUrl duringMedia embedUrl "
    "ethicsPolicy gameLocation gettingTestedInfo hasMap healthPlanMarketingUrl image inCodeSet inDefinedTermSet "
    "installUrl isBasedOn isBasedOnUrl isPartOf labelDetails layoutImage license logo mainEntityOfPage map maps "
    "masthead merchantReturnLink missionCoveragePrioritiesPolicy newsUpdatesAndGuidelines noBylinesPolicy paymentUrl "
    "prescribingInfo productReturnLink publicTransportClosuresInfo publishingPrinciples quarantineGuidelines "
    "relatedLink replyToUrl sameAs schoolClosuresInfo screenshot sdLicense season serviceUrl shippingSettingsLink "
    "significantLink significantLinks speakable targetUrl thumbnailUrl tourBookingPage trackingUrl travelBans "
    "unnamedSourcesPolicy url usageInfo verificationFactCheckingPolicy webFeed "
).split()
_DATE_VALUED = (
    "applicationDeadline applicationStartDate availabilityEnds availabilityStarts birthDate commentTime dateCreated "
    "dateDeleted dateIssued dateModified datePosted datePublished dateRead dateVehicleFirstRegistered deathDate "
    "dissolutionDate endDate exceptDate expectedArrivalFrom expectedArrivalUntil expires foundingDate guidelineDate "
    "lastReviewed legislationDate legislationDateVersion modelDate orderDate paymentDueDate previousStartDate "
    "priceValidUntil productionDate purchaseDate releaseDate scheduledPaymentDate sdDatePublished startDate "
    "uploadDate validFrom validThrough validUntil vehicleModelDate "
).split()


@functools.cache
def schema_org_context() -> dict[str, Any]:
    return {
        "@vocab": _SCHEMA,
        "id": "@id",
        "type": "@type",
        "HTML": PREFIXES["rdf"] + "HTML",
        **{prefix: PREFIXES[prefix] for prefix in _USUAL_PREFIXES},
        **_OTHER_PREFIXES,
        **{name: {"@type": MAYBE_IRI} for name in _IRI_VALUED},
        **{name: {"@type": _SCHEMA + "Date"} for name in _DATE_VALUED},
    }


@functools.cache
def schema_org_subclasses() -> dict[str, list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    families = ([_SCHEMA + name for name in line.split()] for line in lines if not line.startswith("#"))
    return {parent: children for parent, *children in families}

"""The constants of the Gaussian process. `tuning.py` is the program that fits them.

All are positive. Variances are in units of the noise of a well-described language.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class SharedParameters:
    """Those of what is computed once for all features."""

    # The kinship of two languages.
    genus: float = 0.087
    """The variance shared within a genus."""
    family: float = 0.025
    """The variance shared within a family."""
    nearby_family: float = 0.14
    """More of it, which fades over `far_km`."""
    tree: float = 0.35
    """The variance shared under a node of the tree."""
    tree_decay: float = 0.79
    """It falls with this power of the number of languages under the last common node."""
    near: float = 0.092
    """The variance shared by neighbours, which fades over `near_km`."""
    near_km: float = 180.0
    far: float = 0.16
    """The variance shared within an area, which fades over `far_km`."""
    far_km: float = 3100.0
    overall: float = 0.72
    """The variance shared by languages that agree in all their features."""
    overall_sharpness: float = 2.6
    """How fast it fades as they agree less."""

    # Languages that stand apart. A sign language has no kinship with a spoken one.
    kind: float = 0.15
    """The variance shared by all sign languages, and that shared by all contact languages."""
    contact_place: float = 0.2
    """The part of nearness that counts between a contact language and one of another kind."""
    fading_years: float = 2000.0
    """Kinship fades over this many years between the last records of two languages."""

    # The association of two features.
    chance: float = 0.43
    """How much of the association that chance would give is taken off."""
    shrinkage: float = 19.0
    """An association that rests on this many languages counts half."""

    # The guess at a cell that is not visible.
    guess: float = 0.46
    """The weight of what relatives and neighbours suggest for a cell that is not visible."""
    guess_relatives: float = 1.4
    """The weight in that guess of a language of the same genus, beside one at the same place."""
    guess_family: float = 0.027
    guess_kind: float = 1.0
    guess_shrinkage: float = 0.58
    """A guess that rests on this much weight counts half."""


@dataclass(frozen=True)
class Parameters(SharedParameters):
    """With those of one feature's process."""

    # The relevance of another feature to the target.
    strength_power: float = 1.0
    """How much stronger associations are preferred."""
    redundancy: float = 0.8
    """The discount for a feature that many others repeat."""
    redundancy_power: float = 1.2
    rarity_power: float = 0.52
    """How much more a shared value counts for being rare."""
    hint: float = 2.2
    """The weight of having a row for a feature, beside that of the feature's value."""
    other_database: float = 1.5
    """The weight of a feature that is only evidence."""
    many_donors: int = 1000
    """With more, a profile has half as many values, and the solution is approximate. Not fitted."""

    # The kernel. A `power` ties a number to how well other features predict the target.
    thin_profile: float = 0.25
    """A profile of this squared length counts as half described."""
    thin_profile_power: float = 0.2
    """That length is less for a feature that others predict well."""
    sharpness: float = 1.7
    """How fast the similarity of two profiles fades as their cosine falls."""
    similar: float = 0.71
    """The variance shared by languages with the same profile."""
    similar_power: float = 1.5
    similar_kin: float = 2.5
    """How many times more kinship counts between languages with the same profile."""
    thin_noise: float = 2.6
    """The extra noise of a donor of which nothing relevant is known, beside the best described."""

    # From the posterior mean to probabilities.
    softness: float = 0.023
    """The width of the softplus that keeps a value's share above zero."""
    share_power: float = 1.1
    gain: float = 2.3
    """What the posterior mean adds to the logits besides."""

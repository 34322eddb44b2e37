"""The constants of the Gaussian process. `tuning.py` is the program that fits them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameters:
    """All are positive. Variances are in units of the noise of a well-described language."""

    # The covariance of two languages that holds for every feature.
    genus: float = 0.13
    """The variance shared within a genus."""
    family: float = 0.04
    """The variance shared within a family."""
    nearby_family: float = 0.13
    """More of it, which fades over `far_km`."""
    tree: float = 0.5
    """The variance shared under a node of the tree."""
    tree_decay: float = 0.45
    """It falls with this power of the number of languages under the last common node."""
    near: float = 0.22
    """The variance shared by neighbours, which fades over `near_km`."""
    near_km: float = 120.0
    far: float = 0.22
    """The variance shared within an area, which fades over `far_km`."""
    far_km: float = 2200.0
    overall: float = 0.4
    """The variance shared by languages that agree in all their features."""
    overall_sharpness: float = 2.0
    """How fast it fades as they agree less."""

    # The relevance of another feature to the target.
    chance: float = 0.45
    """How much of the association that chance would give is taken off."""
    shrinkage: float = 22.0
    """An association that rests on this many languages counts half."""
    strength_power: float = 1.05
    """How much stronger associations are preferred."""
    redundancy: float = 0.75
    """The discount for a feature that many others repeat."""
    redundancy_power: float = 1.5
    rarity_power: float = 0.52
    """How much more a shared value counts for being rare."""
    hint: float = 2.5
    """The weight of having a row for a feature, beside that of the feature's value."""
    other_database: float = 1.4
    """The weight of a feature that is only evidence."""

    # A language's profile.
    guess: float = 0.45
    """The weight of what relatives and neighbours suggest for a cell that is not visible."""
    guess_relatives: float = 3.0
    """The weight in that guess of a language of the same genus, beside one at the same place."""
    guess_family: float = 0.05
    guess_far: float = 0.01
    """Of one in the same area. It fades over `far_km`."""
    guess_shrinkage: float = 1.7
    """A guess that rests on this much weight counts half."""
    thin_profile: float = 0.33
    """A profile of this squared length counts as half described."""
    thin_profile_power: float = 1.5
    """That length is less for a feature that others predict well."""

    # The kernel of one feature. A `power` ties a variance to how well others predict the feature.
    sharpness: float = 1.9
    """How fast the similarity of two profiles fades as their cosine falls."""
    similar: float = 0.9
    """The variance shared by languages with the same profile."""
    similar_power: float = 1.8
    linear: float = 0.14
    """The variance of a linear function of the profile. It has the same power."""
    similar_kin: float = 5.8
    """How many times more kinship counts between languages with the same profile."""
    similar_kin_power: float = 0.47
    thin_noise: float = 4.0
    """The extra noise of a donor of which nothing relevant is known."""
    gain: float = 5.5
    """From the posterior mean to logits."""

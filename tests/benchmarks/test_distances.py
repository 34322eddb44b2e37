"""How well distances choose a transfer language, by the scores of Lin et al. (2019)."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import nnls

import walsbench
from benchmarks.targets import at_least, at_most
from support import WALSBENCH
from walsbench.imputing.vectors.api import COMBINED_SETS
from walsbench.imputing.vectors.distances import WEIGHTS, on_log_scale

PANDAS_SECONDS = 0.3  # to import it, on the machine that the target is for
WELL_DESCRIBED = 0.5
FLORES_200 = """
ace_Arab ace_Latn acm_Arab acq_Arab aeb_Arab afr_Latn ajp_Arab aka_Latn amh_Ethi apc_Arab arb_Arab
arb_Latn ars_Arab ary_Arab arz_Arab asm_Beng ast_Latn awa_Deva ayr_Latn azb_Arab azj_Latn bak_Cyrl
bam_Latn ban_Latn bel_Cyrl bem_Latn ben_Beng bho_Deva bjn_Arab bjn_Latn bod_Tibt bos_Latn bug_Latn
bul_Cyrl cat_Latn ceb_Latn ces_Latn cjk_Latn ckb_Arab crh_Latn cym_Latn dan_Latn deu_Latn dik_Latn
dyu_Latn dzo_Tibt ell_Grek eng_Latn epo_Latn est_Latn eus_Latn ewe_Latn fao_Latn fij_Latn fin_Latn
fon_Latn fra_Latn fur_Latn fuv_Latn gla_Latn gle_Latn glg_Latn grn_Latn guj_Gujr hat_Latn hau_Latn
heb_Hebr hin_Deva hne_Deva hrv_Latn hun_Latn hye_Armn ibo_Latn ilo_Latn ind_Latn isl_Latn ita_Latn
jav_Latn jpn_Jpan kab_Latn kac_Latn kam_Latn kan_Knda kas_Arab kas_Deva kat_Geor knc_Arab knc_Latn
kaz_Cyrl kbp_Latn kea_Latn khm_Khmr kik_Latn kin_Latn kir_Cyrl kmb_Latn kmr_Latn kon_Latn kor_Hang
lao_Laoo lij_Latn lim_Latn lin_Latn lit_Latn lmo_Latn ltg_Latn ltz_Latn lua_Latn lug_Latn luo_Latn
lus_Latn lvs_Latn mag_Deva mai_Deva mal_Mlym mar_Deva min_Arab min_Latn mkd_Cyrl plt_Latn mlt_Latn
mni_Beng khk_Cyrl mos_Latn mri_Latn mya_Mymr nld_Latn nno_Latn nob_Latn npi_Deva nso_Latn nus_Latn
nya_Latn oci_Latn gaz_Latn ory_Orya pag_Latn pan_Guru pap_Latn pes_Arab pol_Latn por_Latn prs_Arab
pbt_Arab quy_Latn ron_Latn run_Latn rus_Cyrl sag_Latn san_Deva sat_Olck scn_Latn shn_Mymr sin_Sinh
slk_Latn slv_Latn smo_Latn sna_Latn snd_Arab som_Latn sot_Latn spa_Latn als_Latn srd_Latn srp_Cyrl
ssw_Latn sun_Latn swe_Latn swh_Latn szl_Latn tam_Taml tat_Cyrl tel_Telu tgk_Cyrl tgl_Latn tha_Thai
tir_Ethi taq_Latn taq_Tfng tpi_Latn tsn_Latn tso_Latn tuk_Latn tum_Latn tur_Latn twi_Latn tzm_Tfng
uig_Arab ukr_Cyrl umb_Latn urd_Arab uzn_Latn vec_Latn vie_Latn war_Latn wol_Latn xho_Latn ydd_Hebr
yor_Latn yue_Hant zho_Hans zho_Hant zsm_Latn zul_Latn
"""


@pytest.fixture(autouse=True)
def shared_cache(offline, tmp_path_factory, monkeypatch):
    """The vectors are filled once for all these tests."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "vectors"))


@pytest.fixture
def pairs(data):
    """A row per task, target and transfer language, with its score and each kind of distance."""
    pairs = pd.read_csv(data / "langrank/transfer.csv.gz", keep_default_na=False)
    codes = pd.Index(sorted({*pairs["target"], *pairs["transfer"]}))
    rows, columns = codes.get_indexer(pairs["target"]), codes.get_indexer(pairs["transfer"])
    calls = {
        "syntactic": {"features": "syntax", "distances": True},
        "features": {"features": COMBINED_SETS, "distances": True},
        **{kind: {"distance": kind} for kind in ("genetic", "geographic", "combined")},
    }
    for name, options in calls.items():
        pairs[name] = walsbench.vectors(codes, **options).to_numpy()[rows, columns]
    names = walsbench.vectors(codes)["name"].to_numpy()  # parsing has `cs`, and translation `ces`
    return pairs.assign(target=names[rows], transfer=names[columns])


def correlation(name, pairs, distances):
    """Spearman's, of nearness with the score: the mean over targets, and then over the tasks."""
    groups = pairs.assign(nearness=-distances).groupby(["task", "target"])
    by_target = groups.apply(lambda x: x["nearness"].rank().corr(x["score"].rank()))
    parsing, translation = by_target.groupby("task").mean()
    mean = (parsing + translation) / 2
    print(f"\n| {name} | {parsing:.3f} | {translation:.3f} | {mean:.3f} |")
    return mean


def parts_of(pairs):
    return pairs[list(WEIGHTS)].assign(geographic=on_log_scale(pairs["geographic"]))


def fitted_weights(pairs):
    """By least squares on each target's ranking, with the two tasks counting equally."""
    targets, parts = [pairs["task"], pairs["target"]], parts_of(pairs)
    ranks = pairs["score"].groupby(targets).rank(ascending=False, pct=True)
    centred = parts - parts.groupby(targets).transform("mean")
    scale = pairs.groupby("task")["score"].transform("size") ** -0.5
    weights = nnls(centred.mul(scale, axis=0), (ranks - 0.5) * scale)[0]
    return weights / weights.sum()


def test_syntactic_distance(pairs):
    correlation("lang2vec, syntactic", pairs, pairs["lang2vec_syntactic"])
    correlation("URIEL+, syntactic", pairs, pairs["urielplus_syntactic"])
    at_least(correlation("features, of syntax", pairs, pairs["syntactic"]), 0.43)


def test_combined_distance_for_unseen_targets(pairs):
    """Each target is judged by weights that saw it neither as target nor as transfer language."""
    peers = [f"lang2vec_{kind}" for kind in ("syntactic", "featural", "genetic", "geographic")]
    correlation("lang2vec, the mean of four", pairs, pairs[peers].mean(axis=1))
    parts, unseen = parts_of(pairs), np.zeros(len(pairs))
    for target in pairs["target"].unique():
        held_out = pairs["target"] == target
        rest = pairs[~held_out & (pairs["transfer"] != target)]
        unseen[held_out] = parts[held_out] @ fitted_weights(rest)
    assert np.allclose(parts @ list(WEIGHTS.values()), pairs["combined"], atol=2e-3)
    assert np.allclose(fitted_weights(pairs), list(WEIGHTS.values()), atol=0.03)
    at_least(correlation("combined, on unseen targets", pairs, unseen), 0.48)


@pytest.mark.parametrize("features", ["syntax", "syntax,phonology,inventory"])
def test_a_wholly_predicted_language_is_not_near_everything(data, features):
    table = walsbench.vectors(FLORES_200.split(), features=features)
    observed = table.drop_duplicates("name")["observed"]
    distances = walsbench.vectors(observed.index, features=features, distances=True)
    nearest = distances.mask(np.eye(len(distances), dtype=bool)).idxmin(axis=1)
    predicted = observed == 0
    share = predicted[nearest[observed >= WELL_DESCRIBED]].mean()
    print(f"\n| {features} | nearest: {share:.1%} | of {len(observed)}: {predicted.mean():.1%} |")
    at_most(share, predicted.mean())


def test_the_distances_of_200_languages_are_quick(data, measure):
    command = [*WALSBENCH, "vectors", *FLORES_200.split(), "--distance", "combined"]
    measure(command)
    seconds = measure(command, rounds=7)[0]
    peer = measure([WALSBENCH[0], "-c", "import pandas"], rounds=7)[0]
    print(f"\n| 204 tags | {seconds:.2f} s | importing pandas: {peer:.2f} s |")
    at_most(seconds, 0.5 * peer / PANDAS_SECONDS)

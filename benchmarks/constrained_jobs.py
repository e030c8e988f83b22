"""The jobs with boxes, properties and symmetric shapes. Each answer is the last number printed."""

from polyform_jobs import make_count_job, make_listing_job

# The fixed shapes of 200 cells in a 4x200 box. No independent count is available.
STRIP_COUNT = (
    20570273931120770436722684089596361236518246752832895136793924959865400893986545483594831
)

JOBS = [
    make_count_job("B1", "square --box 10x10", 1, 1.5),
    make_count_job(
        "B2", "square --where box=11x11 --total", 150134849621798165832163223922131, 1.5
    ),
    make_count_job("B3", "square 200 --box 4x200", STRIP_COUNT, 2),
    make_count_job("B4", "cube --where box=3x3x10 --total", 46427080504095177856067495, 0.5),
    make_count_job("B5", "square --where perimeter=24 --total", 2_618_858, 2),
    make_count_job("T1", "square 28 --by holes", 284, 5),
    make_count_job("T2", "square 24 --kind fixed --by site-perimeter", 2, 3),
    make_count_job("T3", "hex 24 --kind free --where holes=0", 122_238_208_783_203, 6),
    make_count_job("S1", "square 38", 1_115_021_869_572_604_692_100, 30),
    make_count_job("S2", "square 80 --kind free --where symmetry=c4", 20_897_685_420, 10),
    make_listing_job("S3", "square 64 --where order=8", 18_468, 1),
]

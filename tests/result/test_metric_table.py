import subprocess

from driver import BUILD, ROOT


def test_the_manual_ends_with_the_current_table():
    table = subprocess.check_output([BUILD / "obj" / "metric-table"], text=True)
    assert "(null)" not in table and "`kernels` | " in table
    assert (ROOT / "docs" / "metrics.md").read_text().endswith(f"\n\n{table}"), "run make docs"

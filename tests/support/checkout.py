"""The source tree under test."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def copy_to(folder):
    """Makes a git repository, with the branch `main`, of the working tree as it is now, committed or not."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    commit = ["commit", "--no-gpg-sign", "--no-verify", "--message=The working tree"]
    for step in (["init", "--initial-branch=main"], ["add", "--all"], commit):
        subprocess.check_output([*git, *step], cwd=folder)
    return folder

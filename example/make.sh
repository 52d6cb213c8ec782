#!/usr/bin/env bash
# Builds the example repository in a new folder: the code, the agent's memories, then three commits that outdate them.
set -euo pipefail
example=$(cd "$(dirname "$0")" && pwd)
mkdir "${1:?usage: example/make.sh NEW_FOLDER}"
cd "$1"

unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main
git config user.name "Parcelpost team"
git config user.email team@example.com

commit() {
  git add --all
  GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z" git commit --quiet --message "$2"
}
edit() { sed -i.old "$2" "$1" && rm "$1.old"; }

cp -R "$example/project/." .
commit 2025-03-03 "Forward parcel scans to subscribers"

mkdir .claude
cp -R "$example/memory" .claude/memory
commit 2025-03-10 "Keep the agent's memories with the code"

mkdir src/carriers
git mv src/carriers.js src/carriers/scans.js
commit 2025-04-14 "Make room for one module per carrier"

git rm --quiet scripts/seed.js
edit package.json '/"seed"/d; s|server.js",|server.js"|'
commit 2025-05-06 "Drop the seed script"

edit src/webhooks.js 's/attempt < 3/attempt < 5/'
commit 2025-06-02 "Ride out longer subscriber outages"

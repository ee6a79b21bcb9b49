"""The options of programs, as far as a check needs them.

`-f|--force` are spellings of one option, which goes by the last. After them may stand:

    =  it takes a value              ?  it takes a value only if that is attached
    @  the value is where it runs    $  the value is a shell script
    >  the value starts a command    <  the value stands in for the first operand
    ^  the value is a file to write  !  with it, the command does nothing

A subcommand has its program's options too. Of an option that is not here, the next word may or
may not be the value.
"""

from plasticity.runtime.shell.programs import SHELLS, each

EVERYWHERE = "--help! --dry-run! --dryrun!"
OWN_OPTIONS_ONLY = ("git", "docker", "docker compose")  # Their subcommands reuse the letters.
# `-name` is one option to these, and not four.
NO_CLUSTERS = (
    *("find", "go", "java", "terraform", "openssl", "ffmpeg", "xcodebuild", "gcc", "clang"),
    *("cmake", "swift", "dotnet", "mvn", "sqlite3", "gofmt", "pwsh", "xcrun", "arch"),
)
# An option that is short for several.
SHORT_FOR = {
    "git branch -D": "--delete --force",
    "git branch -M": "--move --force",
    "git branch -C": "--copy --force",
}

_MESSAGE = "-m|--message= -F|--file= -h!"
_STRATEGY = "-s|--strategy= -X|--strategy-option= -S|--gpg-sign?"
_PACKAGES = (
    "-g|--global -D|--dev|--save-dev -E|--exact|--save-exact -h! --registry= --omit= --loglevel="
)
_SEARCH = (
    "-e|--regexp< -f|--file< -A|--after-context= -B|--before-context= -C|--context= "
    "-m|--max-count= -i|--ignore-case -n|--line-number -l|--files-with-matches -c|--count "
    "-q|--quiet -v|--invert-match -w|--word-regexp -F|--fixed-strings -o|--only-matching"
)
_CONTAINER = (
    "-e|--env= -u|--user= -w|--workdir= -v|--volume= -p|--publish= -l|--label= -d|--detach "
    "-i|--interactive -t|--tty --name= --network= --entrypoint= --env-file= --platform= --mount= "
    "-m|--memory= --cpus= --add-host= --gpus= --restart= --pull= --cap-add= --index="
)
_UV = (
    "--with= --from= -p|--python= --extra= --group= --package= --project= --directory@ "
    "--env-file= --with-requirements= --with-editable= --index= --only-group= -h!"
)
_COPY = "-r|-R|--recursive -f|--force -t|--target-directory= -S|--suffix= -n|--no-clobber"

OPTIONS = {
    "git": "-C@ -c= --git-dir= --work-tree= --namespace= --config-env= -P|--no-pager",
    "git add": "-A|--all -u|--update -f|--force -p|--patch -i|--interactive -n|--dry-run! -h! "
    "-N|--intent-to-add",
    "git commit": f"{_MESSAGE} -a|--all -n|--no-verify -s|--signoff -S|--gpg-sign? -q|--quiet "
    "-u|--untracked-files? -C|--reuse-message= -c|--reedit-message= -t|--template= -e|--edit "
    "-i|--include -o|--only -p|--patch -v|--verbose --trailer= --author= --date= --fixup= "
    "--squash= --cleanup=",
    "git push": "-f|--force -n|--dry-run! -d|--delete -u|--set-upstream -o|--push-option= "
    "--repo= -q|--quiet --branches|--all -h!",
    "git pull": f"-r|--rebase? -f|--force {_STRATEGY} --depth= -h!",
    "git fetch": "-f|--force -p|--prune -t|--tags --depth= -j|--jobs= -h!",
    "git merge": f"{_MESSAGE} {_STRATEGY}",
    "git rebase": f"-i|--interactive -x|--exec$ --onto= {_STRATEGY} -h!",
    **each("git cherry-pick, git revert", "-n|--no-commit -m|--mainline= -s|--signoff -h!"),
    "git checkout": "-b= -B= --orphan= -f|--force -t|--track? -p|--patch -d|--detach -h!",
    "git switch": "-c|--create= -C|--force-create= --orphan= -f|--discard-changes|--force "
    "-t|--track? -d|--detach -h!",
    "git restore": "-S|--staged -W|--worktree -s|--source= -p|--patch -h!",
    "git reset": "-p|--patch -q|--quiet -h!",
    "git branch": "-d|--delete -f|--force -m|--move -c|--copy -l|--list -a|--all -r|--remotes "
    "-u|--set-upstream-to= -t|--track? -v|--verbose -q|--quiet --sort= --format= -h!",
    "git worktree": "-b= -B= -f|--force -d|--detach --reason= -h!",
    "git tag": f"{_MESSAGE} -a|--annotate -d|--delete -f|--force -l|--list -s|--sign",
    "git stash": "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -h!",
    "git clean": "-f|--force -n|--dry-run! -e|--exclude= -h!",
    "git rm": "-f|--force -n|--dry-run! -h!",
    "git mv": "-f|--force -n|--dry-run! -h!",
    **each("git log, git show, git diff", "-n|--max-count= --grep= -S= -G= --staged|--cached"),
    "git blame": "-L=",
    "git grep": _SEARCH,
    "git config": "-l|--list -f|--file=",
    "gh": "-R|--repo= -h!",
    **each(
        "gh pr create, gh pr edit, gh issue create, gh issue edit, gh pr comment, gh issue comment",
        "-t|--title= -b|--body= -F|--body-file= -B|--base= -H|--head= -d|--draft -f|--fill "
        "-l|--label= -a|--assignee= -r|--reviewer= -m|--milestone= -T|--template= -w|--web",
    ),
    "gh pr merge": "-s|--squash -m|--merge -r|--rebase -d|--delete-branch -t|--subject= -b|--body=",
    "gh pr review": "-a|--approve -r|--request-changes -c|--comment -b|--body= -F|--body-file=",
    "gh api": "-X|--method= -f|--raw-field= -F|--field= -H|--header= -q|--jq=",
    "glab": "-R|--repo= -h!",
    "glab mr": "-t|--title= -d|--description= -b|--target-branch= -s|--source-branch= -f|--fill",
    "npm": f"{_PACKAGES} -C|--prefix@ -w|--workspace= -f|--force -y|--yes -s|--silent --tag=",
    "pnpm": f"{_PACKAGES} -C|--dir@ -F|--filter= -r|--recursive -w|--workspace-root --reporter=",
    "yarn": f"{_PACKAGES} --cwd@",
    "bun": f"{_PACKAGES} -d|--save-dev --cwd@ -F|--filter= -e|--eval=",
    **each("npx, bunx, pnpx, npm exec", "-p|--package= -c|--call$ -y|--yes"),
    "node": "-e|--eval< -p|--print< -r|--require= --import= --loader= -c|--check! -h!",
    "tsc": "-p|--project= -w|--watch -b|--build -h!",
    "jest": "-u|--updateSnapshot -t|--testNamePattern= -i|--runInBand -c|--config= --listTests! "
    "-w|--maxWorkers= --reporters=",
    "vitest": "-u|--update -t|--testNamePattern= -w|--watch -c|--config= --reporter=",
    "playwright": "-u|--update-snapshots? -g|--grep= -j|--workers= --project= --list! --reporter=",
    "prettier": "-w|--write -c|--check -l|--list-different --config=",
    "eslint": "-c|--config= -f|--format= --ext= --max-warnings=",
    **each("turbo, nx", "-F|--filter= -t|--target= -p|--projects="),
    "python": "-m> -c< -W= -X= -h!",
    "coverage run": "-m> --source= --rcfile= --omit= --include=",
    "pip": "-r|--requirement= -e|--editable= -U|--upgrade -i|--index-url= -t|--target= "
    "-c|--constraint= -q|--quiet -h!",
    **each("uv, uvx", _UV),
    "uv pip": "-r|--requirement= -e|--editable= -U|--upgrade",
    "pipx": "--spec= --python=",
    **each("poetry, pdm", "-C|--directory@ -G|--group= -h!"),
    "conda": "-n|--name= -p|--prefix= -c|--channel= -y|--yes --cwd@ -h!",
    "pixi": "-e|--environment= --manifest-path=",
    "pytest": "-k= -m= -x|--exitfirst -n|--numprocesses= -p= -c= -o= -W= -r= -v|--verbose "
    "-q|--quiet --lf|--last-failed --co|--collect-only! --tb= --ignore= --maxfail= -h!",
    "rspec": "-f|--format= -e|--example= -t|--tag= -o|--out= -r|--require= -I= --seed= --order=",
    "phpunit": "-c|--configuration= --filter= --group= --testsuite=",
    "pre-commit": "-a|--all-files -c|--config= -h!",
    "prek": "-a|--all-files -c|--config= -h!",
    **each("tox, nox", "-e= -s= -l|--list!"),
    "cargo": "-p|--package= -F|--features= -j|--jobs= --manifest-path= --target= --bin= --test= "
    "--precise= --all|--workspace -r|--release -q|--quiet -v|--verbose -Z= -D|--deny= -h!",
    "cargo test": "--no-run!",
    "cargo fmt": "--all",
    "cargo publish": "-n|--dry-run!",
    "go": "-C@ -run= -tags= -count= -timeout= -o= -p= -bench= -ldflags= -coverprofile= -h!",
    "dotnet": "-c|--configuration= -f|--framework= -v|--verbosity= -o|--output= --filter= -h!",
    "mvn": "-pl|--projects= -f|--file= -P= -T|--threads= -o|--offline -q|--quiet -h!",
    "gradle": "-x|--exclude-task= -p|--project-dir@ -P= -D= --tests= -m|--dry-run! -h!",
    "make": "-C|--directory@ -f|--file= -j|--jobs? -n|--just-print|--dry-run! -B|--always-make "
    "-k|--keep-going -s|--silent -h!",
    "ninja": "-C@ -j= -k= -f= -t= -n! -h!",
    "cmake": "-B= -S= -G= --build= -j|--parallel? -t|--target= -h!",
    "just": "-f|--justfile= -d|--working-directory@ -n|--dry-run! -l|--list! -s|--show!",
    "task": "-d|--dir@ -t|--taskfile= -n|--dry! -l|--list!",
    "docker": "-H|--host= -c|--context= --config= -l|--log-level=",
    "docker compose": "-f|--file= -p|--project-name= --profile= --env-file= --project-directory=",
    "docker compose down": "-v|--volumes -t|--timeout= --rmi=",
    "docker compose up": "-d|--detach -t|--timeout= --scale=",
    **each("docker logs, docker compose logs", "-f|--follow -n|--tail="),
    **each("docker run, docker exec, docker compose run, docker compose exec", _CONTAINER),
    **each("podman run, podman exec", _CONTAINER),
    "docker build": "-t|--tag= -f|--file= --build-arg= --target= --platform=",
    **each("docker rm, docker rmi, docker compose rm", "-f|--force -v|--volumes"),
    **each("docker system, docker image, docker volume", "-a|--all -f|--force --filter="),
    "kubectl": "-n|--namespace= --context= --kubeconfig= -f|--filename= -l|--selector= "
    "-o|--output= -c|--container= -A|--all-namespaces -k|--kustomize= -h!",
    "kubectl logs": "-f|--follow",
    "helm": "-n|--namespace= --kube-context= -f|--values= --set= --version= -h!",
    "terraform": "-chdir@ -var= -var-file= -target= -out= --auto-approve|-auto-approve -help! -h!",
    "aws": "--profile= --region= --output= --query= --endpoint-url=",
    "gcloud": "--project= --region= --zone= -q|--quiet -h!",
    "vercel": "--production|--prod -y|--yes -h!",
    "wrangler": "-e|--env= -c|--config= -h!",
    "psql": "-c|--command= -d|--dbname= -h|--host= -U|--username= -p|--port= -f|--file=",
    "mysql": "-e|--execute= -h|--host= -u|--user= -p|--password? -P|--port= -D|--database=",
    "curl": "-X|--request= -H|--header= -d|--data= -o|--output^ -u|--user= -k|--insecure "
    "-s|--silent -L|--location -f|--fail -F|--form= -A|--user-agent= -m|--max-time= -w= -h!",
    "wget": "-O|--output-document^ -P|--directory-prefix= -q|--quiet -h!",
    "apt": "-y|--assume-yes|--yes -s|--simulate! -o= -h!",
    "rm": "-r|-R|--recursive -f|--force -v|--verbose -d|--dir",
    **each("cp, mv, ln", f"{_COPY} -s|--symbolic"),
    "install": f"{_COPY} -m|--mode= -o|--owner= -g|--group=",
    "rsync": "-n|--dry-run! -e|--rsh= --exclude= --include= -a|--archive -r|--recursive",
    "scp": "-i= -P= -o= -F=",
    **each("chmod, chown", "-R|--recursive"),
    "mkdir": "-p|--parents -m|--mode=",
    "touch": "-d|--date= -r|--reference= -t=",
    "truncate": "-s|--size= -r|--reference=",
    "tee": "-a|--append",
    **each("head, tail", "-n|--lines= -c|--bytes= -f|--follow"),
    "cut": "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=",
    "sort": "-o|--output^ -k|--key= -t|--field-separator=",
    "diff": "-U= -x|--exclude= -q|--brief",
    "sed": "-i|-I|--in-place? -e|--expression< -f|--file< -n|--quiet -r|-E|--regexp-extended",
    "awk": "-F= -v= -f|--file< -i|--include=",
    "perl": "-i? -e= -E= -M= -I= -0? -l?",
    "jq": "-f|--from-file< --arg= --argjson= --indent=",
    "yq": "-i|--inplace|--in-place -o|--output-format= -p|--input-format=",
    "grep": f"{_SEARCH} -r|-R|--recursive -E|--extended-regexp -P|--perl-regexp --include= "
    "--exclude= --exclude-dir=",
    "rg": f"{_SEARCH} -g|--glob= --iglob= -t|--type= -T|--type-not= -r|--replace= -d|--max-depth= "
    "-M|--max-columns= -h!",
    "find": "-name= -iname= -path= -ipath= -type= -maxdepth= -mindepth= -regex= -newer= -mtime=",
    **each("kill, pkill, killall", "-KILL|-SIGKILL|-9 -s|--signal= -f|--full"),
    **each(", ".join(SHELLS), "-o= -O= -n! --rcfile="),
    **each("su, script, flock", "-c|--command$ -s= -w|--timeout= -E="),
    **each("ruby, php", "-e< -r= -d= -I= -l!"),
    "pwsh": "-c|-Command$ -File>",
    "nix-shell": "--command|--run$ -p|--packages=",
    "nix": "-c|--command>",
    "mise": "-C|--cd@ -E|--env= -h!",
    "mise exec": "-c|--command$",
    "sudo": "-u|--user= -g|--group= -h|--host= -p|--prompt= -C= -D|--chdir@ -R= -T= -U= -r= -t=",
    "doas": "-u= -C=",
    "env": "-u|--unset= -C|--chdir@ -P= -S|--split-string$",
    **each("timeout, gtimeout", "-s|--signal= -k|--kill-after="),
    **each("nice, ionice", "-n|--adjustment= -c="),
    "stdbuf": "-i= -o= -e=",
    "time": "-f|--format= -o|--output=",
    "xargs": "-a|--arg-file= -d|--delimiter= -E= -I= -J= -L= -n|--max-args= -P|--max-procs= -s=",
    "parallel": "-j|--jobs= -n= -I=",
    "watch": "-n|--interval=",
    "caffeinate": "-t= -w=",
    "exec": "-a=",
    "command": "-v! -V!",
    **each("strace, ltrace", "-e= -o= -p= -s="),
    "xvfb-run": "-s|--server-args= -n|--server-num=",
    **each("dotenv, env-cmd", "-e= -f|--file= -v= -c?"),
    "concurrently": "-n|--names= -c|--prefix-colors= -p|--prefix= -s|--success=",
    "hyperfine": "-w|--warmup= -r|--runs= -p|--prepare$ -n|--command-name= --export-json=",
    "xcrun": "-sdk|--sdk= -f|--find!",
    "tmux": "-d -s= -t= -n= -c= -L= -x= -y= -e=",
    "screen": "-d -m -S= -X! -r! -ls!",
    "ssh": "-i= -p= -o= -l= -F= -J= -L= -R= -D=",
}

const BASH = `_muster() {
  local found candidate quote typed=\${COMP_WORDS[COMP_CWORD]} current=$2
  COMPREPLY=()
  [[ $typed == [\\'\\"]* ]] && quote=\${typed:0:1} || IFS= read current <<<"$2"
  found=$(muster completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$current" 2>/dev/null) ||
    { compopt -o default 2>/dev/null; return; }
  [[ $found ]] || return
  while IFS= read -r candidate; do
    case $quote in
      \\') candidate=$(sed "s/'/'\\"'\\"'/g" <<<"$candidate") ;;
      \\") candidate=$(sed 's/[\\\\"$\`]/\\\\&/g; s/!/"\\\\!"/g' <<<"$candidate") ;;
      *) printf -v candidate %q "$candidate" ;;
    esac
    # Readline takes a quote at either end of a candidate for the one that opens or closes the word.
    [[ $quote && $candidate == "$quote"* ]] && candidate=$quote$candidate
    [[ $quote && $candidate == *"$quote" ]] && candidate=$candidate$quote
    COMPREPLY+=("$candidate")
  done <<<"$found"
}
complete -F _muster muster`;

const ZSH = `_muster() {
  local found
  found=$(muster completion zsh -- "\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}" 2>/dev/null) || { _files; return }
  [[ -n $found ]] && compadd -- "\${(@f)found}"
}
compdef _muster muster`;

const FISH = `function __muster_complete
    set -l current (commandline -ct | string unescape)
    muster completion fish -- (commandline -opc)[2..] "$current" 2>/dev/null
    or __fish_complete_path (commandline -ct)
end
complete -c muster -f -a '(__muster_complete)'`;

/**
 * Each script hands the words so far to `muster completion SHELL -- WORD…`, which prints one candidate a line,
 * or exits 1 where a path belongs. No shell evaluates a candidate.
 */
export const SCRIPTS: Record<string, string> = { bash: BASH, zsh: ZSH, fish: FISH };

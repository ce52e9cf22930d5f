package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// bashHelpers do the two things that cobra's script wants of the bash-completion package,
// which macOS and small Linux systems lack.
const bashHelpers = `
__errand_init_completion() {
    COMPREPLY=()
    local line=${COMP_LINE:0:COMP_POINT}
    read -ra words <<<"$line"
    [[ $line == *[[:blank:]] ]] && words+=("")
    cword=$((${#words[@]} - 1))
    cur=${words[cword]}
}

__errand_filedir() {
    if declare -F _filedir >/dev/null; then
        _filedir "$@"
    elif [[ $1 == -d ]]; then
        compopt +o default -o dirnames 2>/dev/null
    fi
}
`

func (c *cli) bashCompletion(cmd *cobra.Command, _ []string) error {
	var script strings.Builder
	plain, _ := cmd.Flags().GetBool("no-descriptions")
	err := cmd.Root().GenBashCompletionV2(&script, !plain)
	c.line(strings.ReplaceAll(script.String(), "_filedir", "__errand_filedir") + bashHelpers)
	return err
}

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"errand/core/lazy"
)

// credentialInURL is a password, or a token in the place of the user's name.
const credentialInURL = `://(?:[^/\s:@]*:[^/\s@]+|[\w-]{32,}|glpat-[\w.-]+)@`

var (
	secretName = lazy.Regexp(`(?i)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|PRIVATE|SECRET)KEY)([\W_\d]|$)` +
		`|[\W_](KEYS?|PAT|PWD|PASS|AUTH|AUTHORIZATION|CREDS|DSN|JWT|BEARER|COOKIES?|WEBHOOKS?|CONNECTION_?STRING)([\W_\d]|$)` +
		`|^(BW_SESSION|OP_SESSION_.*|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS)$`)
	passwordInURL      = lazy.Regexp(credentialInURL)
	numberedGitSetting = lazy.Regexp(`^GIT_CONFIG_(COUNT|(KEY|VALUE)_\d+)$`)
	tokenForGit        = lazy.Regexp(`(?i)https?://[^/\s@]+@|^\s*(authorization|private-token):|password=`)
	// Without these git would not start, or nothing would reach the network.
	neededName   = lazy.Regexp(`(?i)^GIT_CONFIG_|^(HTTPS?|ALL|FTP)_PROXY$`)
	registryName = lazy.Regexp(`(?i)^(NPM|NODE_AUTH|PNPM|YARN|BUN|PIP|PYPI|UV|POETRY|PDM|TWINE|CARGO|GOPROXY|GOAUTH|MAVEN|GRADLE|ORG_GRADLE_PROJECT|BUNDLE|GEM|COMPOSER|NUGET|HEX|` +
		`ARTIFACTORY|JFROG|NEXUS|CODEARTIFACT)(_|$)|_(NPM|PYPI|REGISTRY|PACKAGES)_`)
	// switchValue is all that a switch such as SKIP_AUTH holds.
	switchValue = lazy.Regexp(`(?i)^(true|false|yes|no|on|off|[01])$`)
	// credential finds a password or a token in a package manager's settings.
	credential = lazy.Regexp(`(?im)<(password|passphrase)>[^<]*</\w+>|^[^#;<\n]*(_auth|token|password|secret|apikey|authident|signing\.)[^=:\n]*[=:].*$|` + credentialInURL)
)

// IsSecret is true of a variable whose name marks it as a secret, or that holds a URL with a password.
func IsSecret(name, value string) bool {
	return !neededName().MatchString(name) && !switchValue().MatchString(value) && (secretName().MatchString(name) || passwordInURL().MatchString(value))
}

// The well-known places of secrets, as user.paths reads them.
const (
	credentialStores = `~/.ssh ~/.gnupg $GNUPGHOME ~/.git-credentials $config/git/credentials ~/.git-credential-cache $cache/git/credential
		$config/gh $GH_CONFIG_DIR $config/hub $config/glab-cli $config/github-copilot
		~/.aws $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE ~/.azure $AZURE_CONFIG_DIR $config/gcloud $CLOUDSDK_CONFIG $GOOGLE_APPLICATION_CREDENTIALS
		~/.boto ~/.s3cfg ~/.oci $config/doctl ~/.fly/config.yml $config/netlify $data/com.vercel.cli ~/.wrangler/config $config/.wrangler ~/.cloudflared $config/stripe
		~/.kube $KUBECONFIG $config/helm ~/.docker/config.json $DOCKER_CONFIG/config.json $config/containers/auth.json $config/rclone
		~/.terraformrc ~/.terraform.d/credentials.tfrc.json ~/.pulumi/credentials.json ~/.vault-token ~/.databrickscfg ~/.kaggle ~/.sentryclirc
		~/.pgpass $PGPASSFILE ~/.my.cnf ~/.mylogin.cnf $cache/huggingface/token $cache/huggingface/stored_tokens ~/.huggingface/token
		~/.password-store $PASSWORD_STORE_DIR $config/op ~/.op ~/.1password $config/1Password $config/sops $config/age $data/keyrings $data/kwalletd $data/python_keyring ~/Library/Keychains
		~/.mozilla ~/.thunderbird $config/google-chrome $config/chromium $config/BraveSoftware $config/microsoft-edge ~/snap/firefox/common/.mozilla
		~/Library/Cookies $support/Google/Chrome $support/Firefox $support/BraveSoftware
		~/.secrets ~/.bash_history ~/.zsh_history $data/fish/fish_history`
	// Whoever reaches one of these sockets can use a key, or have a program started outside.
	agentSockets = `$SSH_AUTH_SOCK $DOCKER_HOST /run/docker.sock /run/containerd /run/podman /run/dbus /run/systemd/private /run/libvirt /run/snapd.socket
		~/.docker/run ~/.docker/desktop $run/bus $run/systemd $run/docker.sock $run/podman $run/containers $run/gnupg $run/keyring $run/gcr
		$run/openssh_agent $run/ssh-agent.socket $run/wayland-0 /tmp/.X11-unix /tmp/tmux-$uid`
	registryStores = `~/.netrc $NETRC ~/.pypirc $config/pypoetry/auth.toml $support/pypoetry/auth.toml $data/uv/credentials $cargo/credentials $cargo/credentials.toml
		~/.gem/credentials $data/gem/credentials ~/.composer/auth.json $config/composer/auth.json ~/.m2/settings-security.xml`
	// These are hidden only if they hold a credential, since builds need the rest of them.
	registrySettings = `$npmrc $config/pnpm/rc $config/pnpm/auth.ini ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml $config/pip/pip.conf ~/.pip/pip.conf $config/uv/uv.toml
		~/.m2/settings.xml $gradle/gradle.properties ~/.bundle/config ~/.nuget/NuGet/NuGet.Config`
)

// addSecrets hides the user's secrets but for those that were granted. What installs packages
// keeps the registries' credentials.
func (p *Policy) addSecrets(u user, agents []AgentFiles, granted []string, installs bool) {
	stores := u.paths(credentialStores + " " + agentSockets)
	p.Profiles = u.secretProfiles()
	stores = slices.Concat(stores, p.Profiles, u.agentSecrets(agents))
	var settings []string // of the registries, which may refer to variables
	if installs {
		for _, path := range append(u.paths(registrySettings), filepath.Join(p.Root, ".npmrc"), filepath.Join(p.Root, ".yarnrc.yml")) {
			settings = append(settings, readSmall(path))
		}
	} else {
		stores = append(stores, u.paths(registryStores)...)
		stores = append(stores, slices.DeleteFunc(u.paths(registrySettings), func(path string) bool { return !credential().MatchString(readSmall(path)) })...)
	}
	for _, path := range stores {
		// A variable may name anything, such as the home folder or /dev/null.
		if !slices.Contains(p.Paths, path) && path != p.Folder && !Inside(p.UserHome, path) && !Inside(path, "/dev") && !slices.Contains(p.Stores, path) {
			p.Stores, p.Hidden = append(p.Stores, path), append(p.Hidden, path)
		}
	}
	// Git refuses a numbered setting that lacks a part, so they go together.
	gitHasToken := slices.ContainsFunc(u.env, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return numberedGitSetting().MatchString(name) && tokenForGit().MatchString(value)
	})
	for _, entry := range u.env {
		name, value, _ := strings.Cut(entry, "=")
		forRegistry := installs && (registryName().MatchString(name) || slices.ContainsFunc(settings, func(text string) bool { return hasWord(text, "${"+name) }))
		opened := name == "SSH_AUTH_SOCK" && len(View(nil).Existing(value)) > 0 && Inside(View(nil).Resolve(value), p.Paths...)
		if (IsSecret(name, value) || gitHasToken && numberedGitSetting().MatchString(name)) && !forRegistry && !opened && !slices.Contains(granted, name) {
			p.Withheld = append(p.Withheld, name)
		}
	}
	slices.Sort(p.Withheld)
	// One file of a store is granted for reading, since the CLIs can open only folders for writing.
	p.Paths = slices.DeleteFunc(p.Paths, func(path string) bool {
		info, err := os.Stat(path)
		single := err == nil && !info.IsDir() && Inside(path, stores...)
		if single {
			p.Readable = append(p.Readable, path)
		}
		return single
	})
}

// withoutCredentials gives a settings file less its passwords and tokens.
func withoutCredentials(path string) string {
	return credential().ReplaceAllStringFunc(readSmall(path), lessCredential)
}

// lessCredential gives what is left of a URL's credential, or of a line with one.
func lessCredential(found string) string {
	if strings.HasPrefix(found, "://") {
		return "://"
	}
	return ""
}

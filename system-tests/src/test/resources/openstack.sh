#!/bin/sh
# Runs a real Keystone, two Glances on one database and a Heat, on SQLite and loopback, in the current folder, and writes
# clouds.yaml. Arguments: the ports of Keystone, the Glance behind it, the Glance that asks for no login, and Heat.
set -eu
keystone=$1 glance=$2 open_glance=$3 heat=$4
here=$PWD
owner="--keystone-user $(id -un) --keystone-group $(id -gn)"
mkdir fernet images
# Otherwise a request that reads locks out its own write.
for database in keystone glance heat; do
    /usr/bin/python3 -c "import sqlite3; sqlite3.connect('$database.db').execute('pragma journal_mode = wal')"
done

# Debian's libraries come without their commands and without their pipelines.
run() {
    module=$1
    shift
    /usr/bin/python3 -c "import sys, $module; sys.exit($module.main())" "$@"
}

cat >paste.ini <<END
[pipeline:glance-api]
pipeline = glance-nobody glance
[pipeline:glance-api-keystone]
pipeline = token glance-context glance
[composite:glance]
paste.composite_factory = glance.api:root_app_factory
/v2: glance-v2
[app:glance-v2]
paste.app_factory = glance.api.v2.router:API.factory
[filter:glance-nobody]
paste.filter_factory = glance.api.middleware.context:UnauthenticatedContextMiddleware.factory
[filter:glance-context]
paste.filter_factory = glance.api.middleware.context:ContextMiddleware.factory
[filter:token]
paste.filter_factory = keystonemiddleware.auth_token:filter_factory

[pipeline:heat-api-noauth]
pipeline = heat-faults heat-versions heat-nobody heat-context heat
[app:heat]
paste.app_factory = heat.common.wsgi:app_factory
heat.app_factory = heat.api.openstack.v1:API
[filter:heat-faults]
paste.filter_factory = heat.common.wsgi:filter_factory
heat.filter_factory = heat.api.openstack:faultwrap_filter
[filter:heat-versions]
paste.filter_factory = heat.common.wsgi:filter_factory
heat.filter_factory = heat.api.openstack:version_negotiation_filter
[filter:heat-nobody]
paste.filter_factory = heat.common.noauth:filter_factory
[filter:heat-context]
paste.filter_factory = heat.common.context:ContextMiddleware_filter_factory
END

cat >keystone.conf <<END
[DEFAULT]
log_dir = $here
[database]
connection = sqlite:///$here/keystone.db
[fernet_tokens]
key_repository = $here/fernet
[fernet_receipts]
key_repository = $here/fernet
[identity]
password_hash_rounds = 4
END

glance_conf() {
    cat <<END
[DEFAULT]
bind_host = 127.0.0.1
bind_port = $1
workers = 0
enabled_backends = fs:file
[database]
connection = sqlite:///$here/glance.db
[glance_store]
default_backend = fs
[fs]
filesystem_store_datadir = $here/images
[oslo_concurrency]
lock_path = $here
[paste_deploy]
config_file = $here/paste.ini
END
}
glance_conf "$open_glance" >open-glance.conf
glance_conf "$glance" >glance.conf
cat >>glance.conf <<END
flavor = keystone
[keystone_authtoken]
www_authenticate_uri = http://127.0.0.1:$keystone/v3
auth_url = http://127.0.0.1:$keystone/v3
auth_type = password
interface = public
username = admin
password = 0123
project_name = admin
user_domain_id = default
project_domain_id = default
END

echo '{"token": {"methods": [], "roles": [], "catalog": [], "expires_at": "2999-01-01T00:00:00Z",
  "user": {"id": "admin", "name": "admin"}, "project": {"id": "admin", "name": "admin"}}}' >token.json
cat >heat.conf <<END
[DEFAULT]
transport_url = fake://
deferred_auth_method = password
keystone_backend = heat.engine.clients.os.keystone.fake_keystoneclient.FakeKeystoneClient
num_engine_workers = 1
auth_encryption_key = 0123456789abcdef0123456789abcdef
[heat_all]
enabled_services = api,engine
[heat_api]
bind_host = 127.0.0.1
bind_port = $heat
workers = 1
[database]
connection = sqlite:///$here/heat.db
[paste_deploy]
flavor = noauth
api_paste_config = $here/paste.ini
[noauth]
token_response = $here/token.json
END

cat >clouds.yaml <<END
clouds:
  guarded:
    auth: {auth_url: "http://127.0.0.1:$keystone", username: admin, password: 0123, project_name: admin}
    region_name: here
  open:
    auth_type: none
    image_endpoint_override: http://127.0.0.1:$open_glance
    orchestration_endpoint_override: http://127.0.0.1:$heat/v1/admin
END

(
    run heat.cmd.manage --config-file heat.conf db_sync
    run heat.cmd.all --config-file heat.conf
) >heat.out 2>&1 &
(
    run glance.cmd.manage --config-file glance.conf db_sync
    run glance.cmd.api --config-file glance.conf &
    run glance.cmd.api --config-file open-glance.conf
) >glance.out 2>&1 &

keystone-manage --config-file keystone.conf db_sync
# shellcheck disable=SC2086 # It holds several words.
keystone-manage --config-file keystone.conf fernet_setup $owner
keystone-manage --config-file keystone.conf bootstrap --bootstrap-password 0123 --bootstrap-region-id here \
    --bootstrap-public-url "http://127.0.0.1:$keystone/v3"
OS_KEYSTONE_CONFIG_DIR=$here keystone-wsgi-public --host 127.0.0.1 --port "$keystone" &
wait

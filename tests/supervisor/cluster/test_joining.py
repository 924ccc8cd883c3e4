"""A node and one NATS server: credentials, TLS, formats and restarts."""

import base64
import binascii
import json
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from case import Case, make_certificate
from harness import Client, until
from rig import Nats


class Identity:
    """An NKey, of the role whose letter is given."""

    def __init__(self, role: str) -> None:
        self.key = Ed25519PrivateKey.generate()
        prefix = (ord(role) - ord("A")) << 3
        public = self.key.public_key().public_bytes(serialization.Encoding.Raw, serialization.PublicFormat.Raw)
        private = self.key.private_bytes(
            serialization.Encoding.Raw, serialization.PrivateFormat.Raw, serialization.NoEncryption()
        )
        self.name = self.encode(bytes([prefix]) + public)
        self.seed = self.encode(bytes([(ord("S") - ord("A")) << 3 | prefix >> 5, prefix << 3 & 255]) + private)

    @staticmethod
    def encode(raw: bytes) -> str:
        return base64.b32encode(raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")).decode().rstrip("=")

    def vouch(self, subject: "Identity", kind: str, **claims: Any) -> str:
        def part(raw: bytes) -> str:
            return base64.urlsafe_b64encode(raw).decode().rstrip("=")

        body = {"iss": self.name, "sub": subject.name, "nats": {"type": kind, "version": 2, **claims}}
        text = ".".join(part(json.dumps(each).encode()) for each in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        return f"{text}.{part(self.key.sign(text.encode()))}"


class Joining(Case):
    def start_nats(self, settings: str = "") -> Nats:
        nats = Nats(1, settings)
        self.addCleanup(nats.close)
        return nats

    def test_a_password_and_certificates(self) -> None:
        folder = self.prepare().folder
        host = "127.0.0.1"
        make_certificate(folder, "server", host)
        make_certificate(folder, "node", "192.0.2.1")

        def start(name: str) -> str:
            files = f'cert_file: "{folder}/{name}.pem", key_file: "{folder}/{name}.key", ca_file: "{folder}/node.pem"'
            login = "authorization {user: ada, password: hush, timeout: 60}"
            nats = Nats(1, f"tls {{{files}, verify: true, timeout: 60}}\n{login}", host)
            self.addCleanup(nats.close)
            return nats.urls.replace("nats://", "tls://ada:hush@")

        url = start("server")
        self.service.options += ["--nats-certificate", folder / "node.pem", "--nats-key", folder / "node.key"]
        self.assert_refuses_to_start("SSL handshake error", "--nats", url)
        self.assert_refuses_to_start("mismatch", "--nats", start("node"), "--nats-authority", folder / "node.pem")
        self.service.options += ["--nats-authority", folder / "server.pem"]
        self.assert_refuses_to_start("Authentication", "--nats", url.replace("hush", "loud"))
        self.service.options += ["--nats", url]
        self.service.start().tenant("acme")
        self.assertNotIn("hush", self.service.log())

    def test_tls_is_never_given_up(self) -> None:
        self.prepare()
        url = self.start_nats().urls.replace("nats:", "tls:")
        self.assert_refuses_to_start("Secure Connection not available", "--nats", url)

    def test_a_credentials_file_serves_for_reconnecting_too(self) -> None:
        operator, system, account, user = (Identity(role) for role in "OAAU")
        free = {"subs": -1, "data": -1, "payload": -1}
        limits = {**free, "conn": -1, "wildcards": True, "imports": -1, "exports": -1}
        storage = {"mem_storage": -1, "disk_storage": -1, "streams": -1, "consumer": -1}
        accounts = {
            system.name: operator.vouch(system, "account", limits=limits),
            account.name: operator.vouch(account, "account", limits=limits | storage),
        }
        nats = self.start_nats(
            f'operator: "{operator.vouch(operator, "operator")}"\nsystem_account: {system.name}\n'
            f"resolver: MEMORY\nresolver_preload: {json.dumps(accounts)}"
        )
        file = self.prepare("--nats", nats.urls).folder / "user.creds"
        self.assert_refuses_to_start("Authentication")
        file.write_text("nothing")
        self.assert_refuses_to_start("is no .creds file", "--nats-credentials", file)
        file.write_text(
            f"-----BEGIN NATS USER JWT-----\r\n{account.vouch(user, 'user', **free)}\r\n"
            "------END NATS USER JWT------\r\n"
            f"\r\n-----BEGIN USER NKEY SEED-----\r\n{user.seed}\r\n------END USER NKEY SEED------\r\n"
        )
        self.service.options += ["--nats-credentials", file]
        self.service.start()
        file.unlink()
        nats.servers[0].kill()
        nats.servers[0].start()
        until(lambda: self.service.admin.request("POST", "/v1/tenants/default/tokens").status == 201)

    def test_a_node_starts_from_its_copy_and_keeps_to_its_cluster(self) -> None:
        nats = self.start_nats()
        self.prepare()
        self.assert_refuses_to_start("nats://HOST:PORT", "--nats", nats.urls.replace("nats:", "http:"))
        self.service.options += ["--nats", nats.urls]
        admin = self.service.start().admin
        admin.deploy("probe", image=False)
        self.service.stop()
        self.assert_refuses_to_start("needs --nats", "--nats", "")

        nats.servers[0].kill()
        self.assertEqual(self.service.start().admin.call("probe", "echo alone"), "alone")
        self.assertIn('"name":"probe"', admin.cordon("export", "--no-events"))
        self.service.stop()

        nats.servers[0].start()
        (self.service.state / "admin.token").unlink()
        self.service.start()
        until(lambda: Client(self.service, admin.token).request("GET", "/v1/functions").status == 401)
        self.service.stop()

        nats.servers[0].ask("$KV.cordon-records.format", {"format": 1, "cluster": "another"})
        self.assertIn("is not that of the cluster", self.service.start().events("cut_off")[0]["message"])
        self.service.stop()
        nats.servers[0].ask("$KV.cordon-records.format", {"format": 2})
        self.assert_refuses_to_start("has format 2, from a newer Cordon")

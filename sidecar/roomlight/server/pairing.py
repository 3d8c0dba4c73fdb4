"""The certificate and token that authenticate a sidecar and its paired projects to each other."""

import datetime
import json
import os
import secrets
import ssl
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import typer

from roomlight.errors import RoomlightError

SERVER_NAME = "roomlight"
"""The certificate is issued for this name and no address, so it stays valid on any network."""
FILE_NAME = "roomlight_pairing.json"
FIRST_RELEASE_PORT = 50510
"""The default port in the project files of a pairing that has no `version` file."""

_MIN_TOKEN_LENGTH = 32


def get_pairing_directory() -> Path:
    return Path(os.environ.get("ROOMLIGHT_HOME") or typer.get_app_dir("roomlight")) / "pairing"


@dataclass(frozen=True)
class Pairing:
    directory: Path
    certificate: str
    token: str = field(repr=False)

    @property
    def is_from_first_release(self) -> bool:
        return not (self.directory / "version").exists()

    @classmethod
    def load(cls, directory: Path) -> "Pairing":
        if not directory.exists():
            raise RoomlightError(
                "--adb, --paired and a --host beyond loopback need a pairing. "
                "Run `roomlight pair PROJECT`, then build the app again."
            )
        try:
            certificate, token = ((directory / name).read_text("ascii") for name in ("certificate.pem", "token"))
        except (OSError, ValueError) as error:
            raise _create_damaged_error(directory) from error
        if len(token.strip()) < _MIN_TOKEN_LENGTH:
            raise _create_damaged_error(directory)
        return cls(directory, certificate, token.strip())

    @classmethod
    def ensure(cls, directory: Path) -> "Pairing":
        """Creates the pairing only if there is none, so that pairing a second project does not unpair the first."""
        if not directory.exists():
            directory.parent.mkdir(parents=True, exist_ok=True)
            certificate, key = _generate_certificate_and_key()
            token = secrets.token_urlsafe(32).encode()
            with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_directory:
                (staging_directory := Path(temporary_directory, "pairing")).mkdir(0o700)
                files = {"certificate.pem": certificate, "key.pem": key, "token": token, "version": b"2"}
                for name, data in files.items():
                    write_private_file(staging_directory / name, data)
                staging_directory.rename(directory)
        return cls.load(directory)

    def create_tls_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        context.set_alpn_protocols(["h2"])  # Standard gRPC clients require it.
        try:
            context.load_cert_chain(self.directory / "certificate.pem", self.directory / "key.pem")
        except OSError as error:
            raise _create_damaged_error(self.directory) from error
        return context

    def format_project_file(self, host: str, port: int) -> str:
        """Returns the text of a project's pairing file, which excludes the private key."""
        credentials = {"token": self.token, "certificate": self.certificate, "server_name": SERVER_NAME}
        return json.dumps({"host": host, "port": port, **credentials}, indent=2) + "\n"


def write_private_file(path: Path, data: bytes) -> None:
    """Replaces `path` atomically, with mode 0600. A failure leaves the previous file intact."""
    # The temporary name starts with the file's own, so that the same .gitignore rule matches it.
    descriptor, temporary_path = tempfile.mkstemp(prefix=path.name, dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary_path, path)
    except OSError as error:
        raise RoomlightError(f"Cannot write {path}: {error.strerror}. The file is unchanged.") from error
    finally:
        Path(temporary_path).unlink(missing_ok=True)


def _create_damaged_error(directory: Path) -> RoomlightError:
    return RoomlightError(f"The pairing in {directory} is damaged. Delete it and run `roomlight pair` again.")


def _generate_certificate_and_key() -> tuple[bytes, bytes]:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)  # Every engine's TLS supports RSA.
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, SERVER_NAME)])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        # A headset that has been offline may have an arbitrary system date.
        .not_valid_before(datetime.datetime(2000, 1, 1))
        .not_valid_after(datetime.datetime(2099, 1, 1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(SERVER_NAME)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private_key = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem), private_key

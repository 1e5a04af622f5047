"""Lighter images: what each is used for, the sizes and encodings that it can take, and what each of those loses."""

from .constants import constant_images
from .options import ImageOption, changed_image, image_errors, image_options, missing_encoder
from .roles import Role, image_roles, joint_role

__all__ = [
    "ImageOption",
    "Role",
    "changed_image",
    "constant_images",
    "image_errors",
    "image_options",
    "image_roles",
    "joint_role",
    "missing_encoder",
]

;; Steps a Rapier world from a table of integers. It is linked with Rapier into one module that imports nothing, so a
;; player only copies words in and out, and every float is computed by the same code everywhere.
;;
;; world.py writes the world that `open` builds. `Row`, in scene/behaviour/library/physics/physics.py, is a row of the table.
;; No body is ever removed, so the handle of a body, and of its one collider, is its number.
(module
  (import "rapier" "memory" (memory 0))
  (import "rapier" "__wbindgen_export3" (func $allocate (param i32 i32) (result i32)))
  (import "rapier" "__wbindgen_export2" (func $free (param i32 i32 i32)))
  (import "rapier" "__wbg_rawbroadphase_free" (func $broadphase_free (param i32 i32)))
  (import "rapier" "rawbroadphase_new" (func $broadphase_new (result i32)))
  (import "rapier" "__wbg_rawccdsolver_free" (func $ccdsolver_free (param i32 i32)))
  (import "rapier" "rawccdsolver_new" (func $ccdsolver_new (result i32)))
  (import "rapier" "rawcolliderset_createCollider" (func $colliderset_createCollider (param i32 i32 i32 i32 i32 i32 i32 f32 i32 i32 i32 f32 f32 f32 i32 i32 i32 i32 i32 i32 i32 i32 f32 f32 i32 f64 i32)))
  (import "rapier" "__wbg_rawcolliderset_free" (func $colliderset_free (param i32 i32)))
  (import "rapier" "rawcolliderset_new" (func $colliderset_new (result i32)))
  (import "rapier" "rawcontactmanifold_contact_dist" (func $contactmanifold_contact_dist (param i32 i32) (result f32)))
  (import "rapier" "rawcontactmanifold_contact_impulse" (func $contactmanifold_contact_impulse (param i32 i32) (result f32)))
  (import "rapier" "__wbg_rawcontactmanifold_free" (func $contactmanifold_free (param i32 i32)))
  (import "rapier" "rawcontactmanifold_num_contacts" (func $contactmanifold_num_contacts (param i32) (result i32)))
  (import "rapier" "rawcontactpair_contactManifold" (func $contactpair_contactManifold (param i32 i32) (result i32)))
  (import "rapier" "__wbg_rawcontactpair_free" (func $contactpair_free (param i32 i32)))
  (import "rapier" "rawcontactpair_numContactManifolds" (func $contactpair_numContactManifolds (param i32) (result i32)))
  (import "rapier" "__wbg_rawgenericjoint_free" (func $genericjoint_free (param i32 i32)))
  (import "rapier" "rawgenericjoint_generic" (func $genericjoint_generic (param i32 i32 i32 i32) (result i32)))
  (import "rapier" "rawgenericjoint_rope" (func $genericjoint_rope (param f32 i32 i32) (result i32)))
  (import "rapier" "rawgenericjoint_spring" (func $genericjoint_spring (param f32 f32 f32 i32 i32) (result i32)))
  (import "rapier" "rawimpulsejointset_createJoint" (func $impulsejointset_createJoint (param i32 i32 f64 f64 i32) (result f64)))
  (import "rapier" "__wbg_rawimpulsejointset_free" (func $impulsejointset_free (param i32 i32)))
  (import "rapier" "rawimpulsejointset_jointConfigureMotorVelocity" (func $impulsejointset_jointConfigureMotorVelocity (param i32 f64 i32 f32 f32)))
  (import "rapier" "rawimpulsejointset_jointSetContactsEnabled" (func $impulsejointset_jointSetContactsEnabled (param i32 f64 i32)))
  (import "rapier" "rawimpulsejointset_jointSetLimits" (func $impulsejointset_jointSetLimits (param i32 f64 i32 f32 f32)))
  (import "rapier" "rawimpulsejointset_jointSetLocalFrame1" (func $impulsejointset_jointSetLocalFrame1 (param i32 f64 i32 i32)))
  (import "rapier" "rawimpulsejointset_jointSetLocalFrame2" (func $impulsejointset_jointSetLocalFrame2 (param i32 f64 i32 i32)))
  (import "rapier" "rawimpulsejointset_jointSetMotorMaxForce" (func $impulsejointset_jointSetMotorMaxForce (param i32 f64 i32 f32)))
  (import "rapier" "rawimpulsejointset_new" (func $impulsejointset_new (result i32)))
  (import "rapier" "rawimpulsejointset_remove" (func $impulsejointset_remove (param i32 f64 i32)))
  (import "rapier" "__wbg_rawintegrationparameters_free" (func $integrationparameters_free (param i32 i32)))
  (import "rapier" "rawintegrationparameters_new" (func $integrationparameters_new (result i32)))
  (import "rapier" "rawintegrationparameters_set_dt" (func $integrationparameters_set_dt (param i32 f32)))
  (import "rapier" "__wbg_rawislandmanager_free" (func $islandmanager_free (param i32 i32)))
  (import "rapier" "rawislandmanager_new" (func $islandmanager_new (result i32)))
  (import "rapier" "__wbg_rawmultibodyjointset_free" (func $multibodyjointset_free (param i32 i32)))
  (import "rapier" "rawmultibodyjointset_new" (func $multibodyjointset_new (result i32)))
  (import "rapier" "rawnarrowphase_contact_pair" (func $narrowphase_contact_pair (param i32 f64 f64) (result i32)))
  (import "rapier" "rawnarrowphase_contact_pairs_with" (func $narrowphase_contact_pairs_with (param i32 f64 i32)))
  (import "rapier" "__wbg_rawnarrowphase_free" (func $narrowphase_free (param i32 i32)))
  (import "rapier" "rawnarrowphase_new" (func $narrowphase_new (result i32)))
  (import "rapier" "__wbg_rawphysicspipeline_free" (func $physicspipeline_free (param i32 i32)))
  (import "rapier" "rawphysicspipeline_new" (func $physicspipeline_new (result i32)))
  (import "rapier" "rawphysicspipeline_set_profiler_enabled" (func $physicspipeline_set_profiler_enabled (param i32 i32)))
  (import "rapier" "rawphysicspipeline_step" (func $physicspipeline_step (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32)))
  (import "rapier" "rawrigidbodyset_createRigidBody" (func $rigidbodyset_createRigidBody (param i32 i32 i32 i32 f32 f32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 i32 f32 f32 i32 i32 i32 f32 i32 i32 i32 i32) (result f64)))
  (import "rapier" "__wbg_rawrigidbodyset_free" (func $rigidbodyset_free (param i32 i32)))
  (import "rapier" "rawrigidbodyset_new" (func $rigidbodyset_new (result i32)))
  (import "rapier" "rawrigidbodyset_rbAngvel" (func $rigidbodyset_rbAngvel (param i32 f64 i32)))
  (import "rapier" "rawrigidbodyset_rbApplyTorqueImpulse" (func $rigidbodyset_rbApplyTorqueImpulse (param i32 f64 i32 i32)))
  (import "rapier" "rawrigidbodyset_rbIsSleeping" (func $rigidbodyset_rbIsSleeping (param i32 f64) (result i32)))
  (import "rapier" "rawrigidbodyset_rbLinvel" (func $rigidbodyset_rbLinvel (param i32 f64 i32)))
  (import "rapier" "rawrigidbodyset_rbRecomputeMassPropertiesFromColliders" (func $rigidbodyset_rbRecomputeMassPropertiesFromColliders (param i32 f64 i32)))
  (import "rapier" "rawrigidbodyset_rbRotation" (func $rigidbodyset_rbRotation (param i32 f64 i32)))
  (import "rapier" "rawrigidbodyset_rbSetAngvel" (func $rigidbodyset_rbSetAngvel (param i32 f64 i32 i32)))
  (import "rapier" "rawrigidbodyset_rbSetBodyType" (func $rigidbodyset_rbSetBodyType (param i32 f64 i32 i32)))
  (import "rapier" "rawrigidbodyset_rbSetEnabled" (func $rigidbodyset_rbSetEnabled (param i32 f64 i32)))
  (import "rapier" "rawrigidbodyset_rbSetGravityScale" (func $rigidbodyset_rbSetGravityScale (param i32 f64 f32 i32)))
  (import "rapier" "rawrigidbodyset_rbSetLinvel" (func $rigidbodyset_rbSetLinvel (param i32 f64 i32 i32)))
  (import "rapier" "rawrigidbodyset_rbSetNextKinematicRotation" (func $rigidbodyset_rbSetNextKinematicRotation (param i32 f64 f32 f32 f32 f32)))
  (import "rapier" "rawrigidbodyset_rbSetNextKinematicTranslation" (func $rigidbodyset_rbSetNextKinematicTranslation (param i32 f64 f32 f32 f32)))
  (import "rapier" "rawrigidbodyset_rbSetRotation" (func $rigidbodyset_rbSetRotation (param i32 f64 f32 f32 f32 f32 i32)))
  (import "rapier" "rawrigidbodyset_rbSetTranslation" (func $rigidbodyset_rbSetTranslation (param i32 f64 f32 f32 f32 i32)))
  (import "rapier" "rawrigidbodyset_rbTranslation" (func $rigidbodyset_rbTranslation (param i32 f64 i32)))
  (import "rapier" "rawrigidbodyset_rbWakeUp" (func $rigidbodyset_rbWakeUp (param i32 f64)))
  (import "rapier" "__wbg_rawrotation_free" (func $rotation_free (param i32 i32)))
  (import "rapier" "rawrotation_identity" (func $rotation_identity (result i32)))
  (import "rapier" "rawrotation_new" (func $rotation_new (param f32 f32 f32 f32) (result i32)))
  (import "rapier" "rawshape_ball" (func $shape_ball (param f32) (result i32)))
  (import "rapier" "rawshape_capsule" (func $shape_capsule (param f32 f32) (result i32)))
  (import "rapier" "rawshape_convexHull" (func $shape_convexHull (param i32 i32) (result i32)))
  (import "rapier" "rawshape_cuboid" (func $shape_cuboid (param f32 f32 f32) (result i32)))
  (import "rapier" "rawshape_cylinder" (func $shape_cylinder (param f32 f32) (result i32)))
  (import "rapier" "__wbg_rawshape_free" (func $shape_free (param i32 i32)))
  (import "rapier" "rawshape_trimesh" (func $shape_trimesh (param i32 i32 i32 i32 i32) (result i32)))
  (import "rapier" "__wbg_rawsoftbodyset_free" (func $softbodyset_free (param i32 i32)))
  (import "rapier" "rawsoftbodyset_new" (func $softbodyset_new (result i32)))
  (import "rapier" "__wbg_rawvector_free" (func $vector_free (param i32 i32)))
  (import "rapier" "rawvector_set_x" (func $vector_set_x (param i32 f32)))
  (import "rapier" "rawvector_set_y" (func $vector_set_y (param i32 f32)))
  (import "rapier" "rawvector_set_z" (func $vector_set_z (param i32 f32)))
  (import "rapier" "rawvector_zero" (func $vector_zero (result i32)))

  ;; The world and the table, which are one allocation.
  (global $world (mut i32) (i32.const 0))
  (global $size (mut i32) (i32.const 0))
  (global $table (mut i32) (i32.const 0))
  ;; Rapier's objects.
  (global $pipeline (mut i32) (i32.const 0))
  (global $parameters (mut i32) (i32.const 0))
  (global $islands (mut i32) (i32.const 0))
  (global $broad_phase (mut i32) (i32.const 0))
  (global $narrow_phase (mut i32) (i32.const 0))
  (global $bodies (mut i32) (i32.const 0))
  (global $colliders (mut i32) (i32.const 0))
  (global $soft_bodies (mut i32) (i32.const 0))
  (global $joints (mut i32) (i32.const 0))
  (global $multibodies (mut i32) (i32.const 0))
  (global $ccd (mut i32) (i32.const 0))
  (global $zero (mut i32) (i32.const 0))
  (global $vector (mut i32) (i32.const 0))
  ;; The row whose contacts are being listed, its body, and the contacts that it had a step ago.
  (global $row (mut i32) (i32.const 0))
  (global $body (mut f64) (f64.const 0))
  (global $before (mut i32) (i32.const 0))

  (func $handle (param $number i32) (result f64) (f64.reinterpret_i64 (i64.extend_i32_u (local.get $number))))

  (func $real (param $at i32) (result f32)
    (f32.mul (f32.convert_i32_s (i32.load (local.get $at))) (f32.const 0x1p-16)))

  (func $reals (param $at i32) (result f32 f32 f32)
    (call $real (local.get $at))
    (call $real (i32.add (local.get $at) (i32.const 4)))
    (call $real (i32.add (local.get $at) (i32.const 8))))

  (func $floats (param $at i32) (result f32 f32 f32)
    (f32.load (local.get $at)) (f32.load offset=4 (local.get $at)) (f32.load offset=8 (local.get $at)))

  ;; Rapier copies the vectors that it is given, so one serves every call.
  (func $as_vector (param $x f32) (param $y f32) (param $z f32) (result i32)
    (call $vector_set_x (global.get $vector) (local.get $x))
    (call $vector_set_y (global.get $vector) (local.get $y))
    (call $vector_set_z (global.get $vector) (local.get $z))
    (global.get $vector))

  (func $new_rotation (param $at i32) (result i32)
    (call $rotation_new (call $floats (local.get $at)) (f32.load offset=12 (local.get $at))))

  ;; Rapier keeps the arrays that it is given. `$at` holds an offset in the world, and a count of words.
  (func $copy_of (param $at i32) (result i32 i32) (local $bytes i32) (local $copy i32)
    (local.set $bytes (i32.shl (i32.load offset=4 (local.get $at)) (i32.const 2)))
    (local.set $copy (call $allocate (local.get $bytes) (i32.const 4)))
    (memory.copy (local.get $copy) (i32.add (global.get $world) (i32.load (local.get $at))) (local.get $bytes))
    (local.get $copy) (i32.load offset=4 (local.get $at)))

  ;; --- Building a world -------------------------------------------------------------------------------------------

  ;; Frees the last world, and returns where to write one of so many words.
  (func (export "room") (param $words i32) (param $table_words i32) (result i32)
    (if (global.get $world) (then (call $close)))
    (global.set $size (i32.shl (i32.add (i32.add (local.get $words) (local.get $table_words)) (i32.const 16)) (i32.const 2)))
    (global.set $world (call $allocate (global.get $size) (i32.const 8)))
    (global.set $table (i32.add (global.get $world) (i32.shl (local.get $words) (i32.const 2))))
    (global.set $before (i32.add (global.get $table) (i32.shl (local.get $table_words) (i32.const 2))))
    (global.get $world))

  (func $close
    (call $physicspipeline_free (global.get $pipeline) (i32.const 0))
    (call $integrationparameters_free (global.get $parameters) (i32.const 0))
    (call $islandmanager_free (global.get $islands) (i32.const 0))
    (call $broadphase_free (global.get $broad_phase) (i32.const 0))
    (call $narrowphase_free (global.get $narrow_phase) (i32.const 0))
    (call $rigidbodyset_free (global.get $bodies) (i32.const 0))
    (call $colliderset_free (global.get $colliders) (i32.const 0))
    (call $softbodyset_free (global.get $soft_bodies) (i32.const 0))
    (call $impulsejointset_free (global.get $joints) (i32.const 0))
    (call $multibodyjointset_free (global.get $multibodies) (i32.const 0))
    (call $ccdsolver_free (global.get $ccd) (i32.const 0))
    (call $vector_free (global.get $zero) (i32.const 0))
    (call $vector_free (global.get $vector) (i32.const 0))
    (call $free (global.get $world) (global.get $size) (i32.const 8)))

  ;; Builds the world that was written, and returns where the table is.
  (func (export "open") (result i32) (local $number i32)
    (global.set $pipeline (call $physicspipeline_new))
    (call $physicspipeline_set_profiler_enabled (global.get $pipeline) (i32.const 0))
    (global.set $parameters (call $integrationparameters_new))
    (global.set $islands (call $islandmanager_new))
    (global.set $broad_phase (call $broadphase_new))
    (global.set $narrow_phase (call $narrowphase_new))
    (global.set $bodies (call $rigidbodyset_new))
    (global.set $colliders (call $colliderset_new))
    (global.set $soft_bodies (call $softbodyset_new))
    (global.set $joints (call $impulsejointset_new))
    (global.set $multibodies (call $multibodyjointset_new))
    (global.set $ccd (call $ccdsolver_new))
    (global.set $zero (call $vector_zero))
    (global.set $vector (call $vector_zero))
    (call $integrationparameters_set_dt (global.get $parameters) (f32.load offset=12 (global.get $world)))
    (loop $each
      (call $add_body (local.get $number) (call $body_at (local.get $number)))
      (br_if $each (i32.lt_u (local.tee $number (i32.add (local.get $number) (i32.const 1))) (i32.load (global.get $world)))))
    (global.get $table))

  (func $body_at (param $number i32) (result i32)
    (i32.add (i32.add (global.get $world) (i32.const 16)) (i32.mul (local.get $number) (i32.const 88))))

  (func $row_at (param $number i32) (result i32)
    (i32.add (global.get $table) (i32.mul (local.get $number) (i32.const 152))))

  (func $is_dynamic (param $number i32) (result i32) (i32.eqz (i32.load (call $body_at (local.get $number)))))

  ;; A body that has a row starts switched off, and its row then places it.
  (func $add_body (param $number i32) (param $body i32) (local $unturned i32) (local $turns i32) (local $shape i32) (local $turn i32)
    (local.set $unturned (call $rotation_identity))
    (local.set $turns (i32.eqz (i32.load offset=68 (local.get $body))))
    (drop (call $rigidbodyset_createRigidBody (global.get $bodies)
      (i32.ge_u (local.get $number) (i32.load offset=4 (global.get $world))) ;; enabled
      (global.get $zero) (local.get $unturned)
      (f32.const 0) ;; gravity
      (f32.const 0) (i32.const 1) (global.get $zero) ;; no mass besides the collider's
      (global.get $zero) (global.get $zero) ;; velocity and spin
      (global.get $zero) (local.get $unturned) ;; no inertia besides the collider's
      (i32.const 1) (i32.const 1) (i32.const 1) ;; moves along x, y and z
      (local.get $turns) (i32.const 1) (local.get $turns) ;; turns about them
      (f32.load offset=60 (local.get $body)) (f32.load offset=64 (local.get $body)) ;; drag and spin drag
      (i32.load (local.get $body)) ;; type
      (i32.const 1) (i32.const 0) ;; may sleep, and is awake
      (f32.const 0) (call $is_dynamic (local.get $number)) ;; continuous collision detection
      (i32.const 0) (i32.const 0) (i32.const 0))) ;; no dominance, and no further iterations
    (local.set $shape (call $new_shape (local.get $body)))
    (local.set $turn (call $new_rotation (i32.add (local.get $body) (i32.const 32))))
    (call $colliderset_createCollider (global.get $before) ;; room for the result
      (global.get $colliders) (i32.ne (i32.load offset=4 (local.get $body)) (i32.const 0)) ;; enabled
      (local.get $shape)
      (call $as_vector (call $floats (i32.add (local.get $body) (i32.const 20)))) (local.get $turn)
      (i32.const 1) (f32.load offset=48 (local.get $body)) ;; by mass
      (global.get $zero) (global.get $zero) (local.get $unturned) (f32.const 0) ;; unused ways to give a mass
      (f32.load offset=52 (local.get $body)) (f32.load offset=56 (local.get $body)) ;; friction and bounce
      (i32.const 1) (i32.const 3) ;; a contact has the lesser friction and the greater bounce
      (i32.const 0) (i32.const -1) (i32.const -1) ;; no sensor, and in every group
      (i32.const 15) ;; only pairs with a dynamic body collide
      (i32.const 0) (i32.const 0) (f32.const 0) (f32.const 0) ;; no hooks, events or skin
      (i32.const 1) (call $handle (local.get $number)) (global.get $bodies))
    (call $shape_free (local.get $shape) (i32.const 0))
    (call $rotation_free (local.get $turn) (i32.const 0))
    (call $rotation_free (local.get $unturned) (i32.const 0)))

  (func $new_shape (param $body i32) (result i32) (local $kind i32)
    (local.set $kind (i32.load offset=4 (local.get $body)))
    (if (i32.eq (local.get $kind) (i32.const 1))
      (then (return (call $shape_cuboid (call $floats (i32.add (local.get $body) (i32.const 8)))))))
    (if (i32.le_u (local.get $kind) (i32.const 2)) ;; Nothing is a sphere that is switched off.
      (then (return (call $shape_ball (f32.load offset=8 (local.get $body))))))
    (if (i32.eq (local.get $kind) (i32.const 3))
      (then (return (call $shape_capsule (f32.load offset=12 (local.get $body)) (f32.load offset=8 (local.get $body))))))
    (if (i32.eq (local.get $kind) (i32.const 4))
      (then (return (call $shape_cylinder (f32.load offset=12 (local.get $body)) (f32.load offset=8 (local.get $body))))))
    (if (i32.eq (local.get $kind) (i32.const 5))
      (then (return (call $shape_convexHull (call $copy_of (i32.add (local.get $body) (i32.const 72)))))))
    (call $shape_trimesh
      (call $copy_of (i32.add (local.get $body) (i32.const 72)))
      (call $copy_of (i32.add (local.get $body) (i32.const 80)))
      (i32.const 0x290))) ;; Both sides are solid, and nothing catches on the edges between triangles.

  ;; --- A step -----------------------------------------------------------------------------------------------------

  (func (export "step") (local $rows i32) (local $number i32)
    (local.set $rows (i32.load offset=4 (global.get $world)))
    (loop $each
      (if (i32.load (call $row_at (local.get $number)))
        (then
          (if (i32.lt_u (local.get $number) (local.get $rows))
            (then (call $obey (local.get $number) (call $row_at (local.get $number))))
            (else (call $obey_joint (call $joint_at (i32.sub (local.get $number) (local.get $rows))) (call $row_at (local.get $number)))))
          (i32.store (call $row_at (local.get $number)) (i32.const 0))))
      (br_if $each (i32.lt_u
        (local.tee $number (i32.add (local.get $number) (i32.const 1)))
        (i32.add (local.get $rows) (i32.load offset=8 (global.get $world))))))
    ;; Gravity is 1, so that a body's `gravity scale` is its own gravity.
    (call $physicspipeline_step (global.get $pipeline) (call $as_vector (f32.const 0) (f32.const -1) (f32.const 0))
      (global.get $parameters) (global.get $islands) (global.get $broad_phase) (global.get $narrow_phase)
      (global.get $bodies) (global.get $colliders) (global.get $soft_bodies) (global.get $joints)
      (global.get $multibodies) (global.get $ccd))
    (local.set $number (i32.const 0))
    (loop $each
      (if (call $is_dynamic (local.get $number))
        (then (call $report (call $handle (local.get $number)) (call $row_at (local.get $number)))))
      (br_if $each (i32.lt_u (local.tee $number (i32.add (local.get $number) (i32.const 1))) (local.get $rows)))))

  (func $asks (param $row i32) (param $bit i32) (result i32) (i32.and (i32.load (local.get $row)) (local.get $bit)))

  ;; Does what a body's row asks: the bits of `Ask`.
  (func $obey (param $number i32) (param $row i32) (local $body f64) (local $position i32) (local $rotation i32)
    (local.set $body (call $handle (local.get $number)))
    (local.set $position (i32.add (local.get $row) (i32.const 16)))
    (local.set $rotation (i32.add (local.get $row) (i32.const 28)))
    (if (call $asks (local.get $row) (i32.const 1))
      (then (call $rigidbodyset_rbSetEnabled (global.get $bodies) (local.get $body) (i32.load offset=4 (local.get $row)))))
    (if (call $asks (local.get $row) (i32.const 2))
      (then
        (call $rigidbodyset_rbSetTranslation (global.get $bodies) (local.get $body) (call $reals (local.get $position)) (i32.const 1))
        (call $rigidbodyset_rbSetRotation (global.get $bodies) (local.get $body)
          (call $reals (local.get $rotation)) (call $real (i32.add (local.get $row) (i32.const 40))) (i32.const 1))))
    (if (call $asks (local.get $row) (i32.const 4))
      (then
        ;; It is fixed until it first moves, since all that rests on one kinematic body must fall asleep together.
        (call $rigidbodyset_rbSetBodyType (global.get $bodies) (local.get $body) (i32.const 2) (i32.const 1))
        (call $rigidbodyset_rbSetNextKinematicTranslation (global.get $bodies) (local.get $body) (call $reals (local.get $position)))
        (call $rigidbodyset_rbSetNextKinematicRotation (global.get $bodies) (local.get $body)
          (call $reals (local.get $rotation)) (call $real (i32.add (local.get $row) (i32.const 40))))))
    (if (call $asks (local.get $row) (i32.const 8))
      (then
        (call $rigidbodyset_rbSetLinvel (global.get $bodies) (local.get $body)
          (call $as_vector (call $reals (i32.add (local.get $row) (i32.const 44)))) (i32.const 1))
        (call $rigidbodyset_rbSetAngvel (global.get $bodies) (local.get $body)
          (call $as_vector (call $reals (i32.add (local.get $row) (i32.const 56)))) (i32.const 1))
        (call $rigidbodyset_rbSetGravityScale (global.get $bodies) (local.get $body)
          (call $real (i32.add (local.get $row) (i32.const 80))) (i32.const 1))))
    (if (call $asks (local.get $row) (i32.const 16))
      (then
        ;; Rapier would find the inertia of a body that was just switched on or turned only in the next step.
        (call $rigidbodyset_rbRecomputeMassPropertiesFromColliders (global.get $bodies) (local.get $body) (global.get $colliders))
        (call $rigidbodyset_rbApplyTorqueImpulse (global.get $bodies) (local.get $body)
          (call $as_vector (call $reals (i32.add (local.get $row) (i32.const 68)))) (i32.const 1)))))

  (func $joint_at (param $number i32) (result i32)
    (i32.add (call $body_at (i32.load (global.get $world))) (i32.mul (local.get $number) (i32.const 120))))

  ;; A joint's record holds its handle while it is attached.
  (func $obey_joint (param $joint i32) (param $row i32)
    (if (call $asks (local.get $row) (i32.const 1))
      (then
        (if (i32.load offset=4 (local.get $row))
          (then (call $add_joint (local.get $joint)))
          (else (call $impulsejointset_remove (global.get $joints) (f64.load (local.get $joint)) (i32.const 1))))))
    (if (i32.and (i32.load offset=4 (local.get $row)) (f32.gt (f32.load offset=112 (local.get $joint)) (f32.const 0)))
      (then
        (call $impulsejointset_jointConfigureMotorVelocity (global.get $joints) (f64.load (local.get $joint))
          (i32.load offset=24 (local.get $joint)) (call $real (i32.add (local.get $row) (i32.const 44))) (f32.const 1e4))
        (call $impulsejointset_jointSetMotorMaxForce (global.get $joints) (f64.load (local.get $joint))
          (i32.load offset=24 (local.get $joint)) (f32.load offset=112 (local.get $joint)))
        (call $rigidbodyset_rbWakeUp (global.get $bodies) (call $handle (i32.load offset=16 (local.get $joint)))))))

  (func $add_joint (param $joint i32) (local $data i32) (local $made f64) (local $turn i32)
    (local.set $data (call $new_joint (local.get $joint)))
    (local.set $made (call $impulsejointset_createJoint (global.get $joints) (local.get $data)
      (call $handle (i32.load offset=12 (local.get $joint))) (call $handle (i32.load offset=16 (local.get $joint))) (i32.const 1)))
    (call $genericjoint_free (local.get $data) (i32.const 0))
    (f64.store (local.get $joint) (local.get $made))
    (call $impulsejointset_jointSetLocalFrame1 (global.get $joints) (local.get $made)
      (call $as_vector (call $floats (i32.add (local.get $joint) (i32.const 32))))
      (local.tee $turn (call $new_rotation (i32.add (local.get $joint) (i32.const 44)))))
    (call $rotation_free (local.get $turn) (i32.const 0))
    (call $impulsejointset_jointSetLocalFrame2 (global.get $joints) (local.get $made)
      (call $as_vector (call $floats (i32.add (local.get $joint) (i32.const 60))))
      (local.tee $turn (call $new_rotation (i32.add (local.get $joint) (i32.const 72)))))
    (call $rotation_free (local.get $turn) (i32.const 0))
    (call $impulsejointset_jointSetContactsEnabled (global.get $joints) (local.get $made) (i32.load offset=28 (local.get $joint)))
    (if (i32.load offset=116 (local.get $joint))
      (then (call $impulsejointset_jointSetLimits (global.get $joints) (local.get $made) (i32.load offset=24 (local.get $joint))
        (f32.load offset=88 (local.get $joint)) (f32.load offset=92 (local.get $joint))))))

  (func $new_joint (param $joint i32) (result i32)
    (if (i32.eq (i32.load offset=8 (local.get $joint)) (i32.const 1))
      (then (return (call $genericjoint_rope (f32.load offset=96 (local.get $joint)) (global.get $zero) (global.get $zero)))))
    (if (i32.eq (i32.load offset=8 (local.get $joint)) (i32.const 2))
      (then (return (call $genericjoint_spring (call $floats (i32.add (local.get $joint) (i32.const 96))) (global.get $zero) (global.get $zero)))))
    (call $genericjoint_generic (global.get $zero) (global.get $zero)
      (call $as_vector (f32.const 1) (f32.const 0) (f32.const 0)) (i32.load offset=20 (local.get $joint))))

  ;; Writes a dynamic body's row. One that was asleep and still is has not moved.
  (func $report (param $body f64) (param $row i32) (local $asleep i32)
    (i32.store offset=8 (local.get $row) (i32.const 0))
    (memory.copy (global.get $before) (i32.add (local.get $row) (i32.const 88)) (i32.const 64))
    (memory.fill (i32.add (local.get $row) (i32.const 84)) (i32.const 0) (i32.const 68))
    (br_if 0 (i32.eqz (i32.load offset=4 (local.get $row))))
    (global.set $row (local.get $row))
    (global.set $body (local.get $body))
    (call $narrowphase_contact_pairs_with (global.get $narrow_phase) (local.get $body) (i32.const 0))
    (local.set $asleep (call $rigidbodyset_rbIsSleeping (global.get $bodies) (local.get $body)))
    (br_if 0 (i32.and (local.get $asleep) (i32.load offset=12 (local.get $row))))
    (i32.store offset=8 (local.get $row) (i32.const 1))
    (i32.store offset=12 (local.get $row) (local.get $asleep))
    (call $rigidbodyset_rbTranslation (global.get $bodies) (local.get $body) (i32.add (local.get $row) (i32.const 16)))
    (call $rigidbodyset_rbRotation (global.get $bodies) (local.get $body) (i32.add (local.get $row) (i32.const 28)))
    (call $rigidbodyset_rbLinvel (global.get $bodies) (local.get $body) (i32.add (local.get $row) (i32.const 44)))
    (call $rigidbodyset_rbAngvel (global.get $bodies) (local.get $body) (i32.add (local.get $row) (i32.const 56))))

  ;; Rapier also lists bodies that are only near. These touch: they push on each other, or are within 5 mm.
  (func $touches (param $other f64) (result i32)
    (local $pair i32) (local $manifolds i32) (local $manifold i32) (local $points i32) (local $found i32)
    (local.set $pair (call $narrowphase_contact_pair (global.get $narrow_phase) (global.get $body) (local.get $other)))
    (local.set $manifolds (call $contactpair_numContactManifolds (local.get $pair)))
    (block $done (loop $each_manifold
      (br_if $done (i32.or (local.get $found) (i32.eqz (local.get $manifolds))))
      (local.set $manifolds (i32.sub (local.get $manifolds) (i32.const 1)))
      (local.set $manifold (call $contactpair_contactManifold (local.get $pair) (local.get $manifolds)))
      (local.set $points (call $contactmanifold_num_contacts (local.get $manifold)))
      (block $seen (loop $each_point
        (br_if $seen (i32.or (local.get $found) (i32.eqz (local.get $points))))
        (local.set $points (i32.sub (local.get $points) (i32.const 1)))
        (local.set $found (i32.or
          (f32.gt (call $contactmanifold_contact_impulse (local.get $manifold) (local.get $points)) (f32.const 0))
          (f32.lt (call $contactmanifold_contact_dist (local.get $manifold) (local.get $points)) (f32.const 0.005))))
        (br $each_point)))
      (call $contactmanifold_free (local.get $manifold) (i32.const 0))
      (br $each_manifold)))
    (call $contactpair_free (local.get $pair) (i32.const 0))
    (local.get $found))

  ;; A contact is twice one more than the other body's number, and odd if it is new.
  (func $add_contact (param $other i32) (local $count i32) (local $contact i32) (local $at i32) (local $is_new i32)
    (local.set $count (i32.load offset=84 (global.get $row)))
    (br_if 0 (i32.eq (local.get $count) (i32.const 16)))
    (br_if 0 (i32.eqz (call $touches (call $handle (local.get $other)))))
    (local.set $contact (i32.shl (i32.add (local.get $other) (i32.const 1)) (i32.const 1)))
    (local.set $is_new (i32.const 1))
    (loop $each
      (if (i32.eq (i32.and (i32.load (i32.add (global.get $before) (local.get $at))) (i32.const -2)) (local.get $contact))
        (then (local.set $is_new (i32.const 0))))
      (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (i32.const 64))))
    (i32.store offset=88 (i32.add (global.get $row) (i32.shl (local.get $count) (i32.const 2)))
      (i32.or (local.get $contact) (local.get $is_new)))
    (i32.store offset=84 (global.get $row) (i32.add (local.get $count) (i32.const 1))))

  ;; --- What Rapier asks of JavaScript -----------------------------------------------------------------------------
  ;; Here a `Float32Array` is an address in a row, a number is a body's, and the only callback is `$add_contact`.

  (func (export "__wbg_set_index_3a9fd81ba7ece0c0") (param $array i32) (param $index i32) (param $value f32)
    (i32.store (i32.add (local.get $array) (i32.shl (local.get $index) (i32.const 2)))
      (i32.trunc_sat_f32_s (f32.nearest (f32.mul (local.get $value) (f32.const 65536))))))

  (func (export "__wbindgen_generic_0000000000000001") (param $handle f64) (result i32)
    (i32.wrap_i64 (i64.reinterpret_f64 (local.get $handle))))

  (func (export "__wbg_call_187d372bd5fdd4aa") (param $function i32) (param $this i32) (param $other i32) (result i32)
    (call $add_contact (local.get $other))
    (i32.const 0))

  (func (export "__wbindgen_object_drop_ref") (param i32))
  (func (export "__wbindgen_object_clone_ref") (param i32) (result i32) (local.get 0))

  ;; Rapier times its steps, by a clock that here stands still.
  (func (export "__wbg_now_e7c6795a7f81e10f") (param i32) (result f64) (f64.const 0))
  (func (export "__wbg_performance_3fcf6e32a7e1ed0a") (param i32) (result i32) (i32.const 1))
  (func (export "__wbg___wbindgen_is_undefined_8865fb403f8fe9d8") (param i32) (result i32) (i32.const 0))
  (func (export "__wbg_static_accessor_WINDOW_d7f903d1508cbdc4") (result i32) (i32.const 1))
  (func (export "__wbg_static_accessor_GLOBAL_266715b9d96ba635") (result i32) (i32.const 1))
  (func (export "__wbg_static_accessor_SELF_0b583911f537483a") (result i32) (i32.const 1))
  (func (export "__wbg_static_accessor_GLOBAL_THIS_10fb7dc1ae063179") (result i32) (i32.const 1))

  ;; A panic stops the game. The rest serve hooks, which are off.
  (func (export "__wbg___wbindgen_throw_41e9ee4f547fc59a") (param i32 i32) (unreachable))
  (func (export "__wbg_call_1875a20c43a36133") (param i32 i32 i32 i32) (result i32) (unreachable))
  (func (export "__wbg_bind_e7f12e49a3040c89") (param i32 i32 i32 i32) (result i32) (unreachable))
  (func (export "__wbg___wbindgen_boolean_get_5b446f51afd21013") (param i32) (result i32) (unreachable))
  (func (export "__wbg___wbindgen_number_get_2e0e7dee9f701a71") (param i32 i32) (unreachable))
)

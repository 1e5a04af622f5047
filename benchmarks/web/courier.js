// The peer: the courier's first scene, as three.js's own examples would show it. Its menu is left out.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";

async function start() {
  const names = ["harbour", "harbour_trim", "courier", "goose"];
  const loading = Promise.all([
    new EXRLoader().loadAsync("sky.exr"),
    ...names.map((name) => new GLTFLoader().loadAsync(`${name}.glb`)),
  ]);
  const renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
  renderer.setSize(innerWidth, innerHeight);
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.NeutralToneMapping;
  document.body.append(renderer.domElement);

  const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight, 0.1, 400);
  camera.position.set(-10.5, 1.9, 12.5);
  camera.lookAt(-3.2, 2.4, -4);
  const sun = new THREE.DirectionalLight(new THREE.Color(1, 0.95, 0.85), 2.2);
  sun.position.set(0.43, -0.67, -0.61).multiplyScalar(-40);
  sun.castShadow = true;
  sun.shadow.mapSize.set(1024, 1024);
  sun.shadow.normalBias = 0.05;
  Object.assign(sun.shadow.camera, { left: -25, right: 25, top: 25, bottom: -25 });

  const [sky, town, trim, hero, goose] = await loading;
  sky.mapping = THREE.EquirectangularReflectionMapping;
  const lighting = { environment: sky, background: sky, environmentIntensity: 0.75, backgroundIntensity: 0.75 };
  const scene = Object.assign(new THREE.Scene(), lighting).add(sun, town.scene, trim.scene);
  scene.environmentRotation.y = scene.backgroundRotation.y = Math.PI / 2;
  for (const [model, place, yaw, clip] of [
    [hero, [-6, 0, 8.4], -35, "idle"],
    [goose, [-5.4, 0, 5], -20, "graze"],
  ]) {
    model.scene.position.set(...place);
    model.scene.rotation.y = THREE.MathUtils.degToRad(yaw);
    const mixer = new THREE.AnimationMixer(model.scene);
    mixer.clipAction(THREE.AnimationClip.findByName(model.animations, clip)).play();
    mixer.update(0);
    scene.add(model.scene);
  }
  scene.traverse((node) => node.isMesh && (node.castShadow = node.receiveShadow = true));
  renderer.render(scene, camera);
}

window.peer = { ready: start() };

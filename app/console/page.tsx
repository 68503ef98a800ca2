'use client';

export { Console as default } from '../../components/console/console.tsx';
